package dev.sparklance.integration.harness;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.TSetIpAddressProcessor;
import org.apache.thrift.server.TServer;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/**
 * Hive's metastore as a Thrift server, over a Derby database in memory. Hive's own launcher would
 * listen on every interface, so this puts its handler behind a loopback socket.
 */
public final class HiveMetastore implements AutoCloseable {
  private final TServer server;
  private final int port;
  private final Path warehouse;

  /** Fit for a static field, which is ready before JUnit starts any Spark. */
  public static HiveMetastore start() {
    try {
      return new HiveMetastore(Project.scratch("hive"));
    } catch (Exception e) {
      throw new IllegalStateException("The metastore did not start", e);
    }
  }

  private HiveMetastore(Path directory) throws Exception {
    warehouse = directory.resolve("warehouse");
    System.setProperty("derby.stream.error.file", directory.resolve("derby.log").toString());
    HiveConf conf = new HiveConf();
    conf.set(
        "javax.jdo.option.ConnectionURL",
        "jdbc:derby:memory:" + UUID.randomUUID() + ";create=true");
    conf.set("datanucleus.schema.autoCreateAll", "true");
    conf.set("hive.metastore.schema.verification", "false");
    conf.set("hive.metastore.warehouse.dir", warehouse.toUri().toString());

    var socket = new TServerSocket(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    port = socket.getServerSocket().getLocalPort();
    server =
        new TThreadPoolServer(
            new TThreadPoolServer.Args(socket)
                .stopTimeoutVal(1)
                .processor(
                    new TSetIpAddressProcessor<>(
                        HiveMetaStore.newRetryingHMSHandler("test", conf, false))));
    Thread thread = new Thread(server::serve, "hive-metastore");
    thread.setDaemon(true);
    thread.start();
  }

  /** Where the managed tables of the database {@code default} are. */
  public Path warehouse() {
    return warehouse;
  }

  public Map<String, Object> sparkSettings() {
    return Map.of(
        "spark.sql.catalogImplementation",
        "hive",
        "spark.hadoop.hive.metastore.uris",
        "thrift://127.0.0.1:" + port,
        "spark.hadoop.hive.exec.scratchdir",
        warehouse.resolveSibling("scratch").toString(),
        "spark.sql.warehouse.dir",
        warehouse.toString());
  }

  @Override
  public void close() {
    server.stop();
  }
}
