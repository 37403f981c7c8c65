package dev.sparklance.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.sparklance.engine.Native;
import dev.sparklance.storage.Location;
import dev.sparklance.testing.LanceTest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.namespace.DirectoryNamespace;
import org.lance.namespace.RestAdapter;
import org.lance.namespace.model.DeclareTableRequest;
import org.lance.namespace.model.DescribeTableRequest;

/** REST namespaces that differ from lance-core's, made by a relay in front of that. */
class RestServersTest extends LanceTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  private record Reply(int status, String body) {}

  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final Map<String, Reply> fixedReplies = new ConcurrentHashMap<>();
  private volatile boolean returnsProperties = true;
  private volatile boolean takesAbsoluteLocations;
  private RestAdapter server;
  private HttpServer relay;

  @AfterEach
  void stop() {
    relay.stop(0);
    server.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLocationIsRegisteredAndOutlivesItsName(boolean absolute) throws IOException {
    takesAbsoluteLocations = absolute;
    returnsProperties = false;
    serve(Map.of());
    String place = path("served/my own/t");
    sql("CREATE TABLE rest.db.t USING lance LOCATION '" + place + "' AS SELECT 1 id");
    sql("INSERT INTO rest.db.t VALUES (2)", "ALTER TABLE rest.db.t RENAME TO db.u");

    try (DirectoryNamespace lance = connect()) {
      String url =
          lance.describeTable(new DescribeTableRequest().id(List.of("db", "u"))).getLocation();
      assertThat(Location.ofUrl(url).path()).isEqualTo(place);
    }
    assertThat(rows("SELECT * FROM rest.db.u")).containsExactly("1", "2");
    sql("DROP TABLE rest.db.u", "CREATE TABLE rest.db.v USING lance LOCATION '" + place + "'");
    sql("DROP NAMESPACE rest.db CASCADE");
    assertThat(rows(load(place))).containsExactly("1", "2");
    assertThat(snapshot(place).version()).isEqualTo(2);

    assertFails("CREATE TABLE rest.w USING lance LOCATION '" + place + "'").contains("cannot keep");
    sql("CREATE NAMESPACE rest.db", "CREATE TABLE rest.db.w USING lance LOCATION '" + place + "'");
    sql("DROP TABLE rest.db.w PURGE");
    assertThat(files(place)).isEmpty();
  }

  @Test
  void aLocationThatCannotBeRegisteredIsKeptAsAPropertyOrRefused() throws IOException {
    serve(Map.of());
    writer("SELECT 1 id").save(path("outside"));
    try (DirectoryNamespace lance = connect()) {
      lance.declareTable(
          new DeclareTableRequest()
              .id(List.of("db", "earlier"))
              .properties(Map.of("spark.external_location", "file:" + path("outside"))));
    }
    String create = "CREATE TABLE rest.db.t USING lance LOCATION '" + path("outside") + "'";
    sql(create);
    assertThat(rows("SELECT * FROM rest.db.t, rest.db.earlier")).containsExactly("1|1");
    sql("DROP TABLE rest.db.t", "DROP TABLE rest.db.earlier");

    returnsProperties = false;
    assertFails(create).contains("cannot keep the LOCATION");
    assertThat(files(path("served"))).allMatch(file -> file.startsWith("__manifest"));
    assertThat(rows(load(path("outside")))).containsExactly("1");
  }

  @Test
  void credentialsAreAskedForAndADeniedTableIsStillListed() throws IOException {
    serve(Map.of());
    for (String name : List.of("a", "b", "c")) {
      sql("CREATE TABLE rest.db." + name + " (id INT) USING lance");
    }
    fixedReplies.put(
        "/v1/table/db$a/describe", new Reply(403, "{\"code\": 15, \"error\": \"no\"}"));
    fixedReplies.put("/v1/table/db$b/describe", new Reply(403, "no"));

    assertThat(rows("SHOW TABLES IN rest.db"))
        .containsExactly("db|a|false", "db|b|false", "db|c|false");
    assertFails("SELECT * FROM rest.db.a").contains("could not find table db.a");
    assertFails("DROP NAMESPACE rest.db CASCADE").contains("could not find table db.a");
    assertThat(rows("SELECT * FROM rest.db.c")).isEmpty();
    assertThat(requests)
        .filteredOn(request -> request.matches("/v1/table/.*/describe .*"))
        .isNotEmpty()
        .allMatch(request -> request.contains("\"vend_credentials\":true"));
  }

  @Test
  void managedVersionsAreRefusedAndLeaveNoName() throws IOException {
    serve(Map.of("table_version_tracking_enabled", "true"));
    try (DirectoryNamespace lance = connect()) {
      lance.declareTable(new DeclareTableRequest().id(List.of("db", "theirs")));
    }

    assertFails("CREATE TABLE rest.db.t USING lance AS SELECT 1 id").contains("versions managed");
    assertFails("INSERT INTO rest.db.theirs VALUES (1)").contains("versions managed");
    assertThat(rows("SHOW TABLES IN rest.db")).containsExactly("db|theirs|false");
  }

  private void serve(Map<String, String> more) throws IOException {
    Map<String, String> settings = new HashMap<>(more);
    settings.put("root", path("served"));
    server = new RestAdapter("dir", settings, "127.0.0.1", 0);
    server.start();
    relay = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    relay.createContext("/", this::answer);
    relay.start();
    spark.conf().set("spark.sql.catalog.rest", LanceCatalog.class.getName());
    spark.conf().set("spark.sql.catalog.rest.impl", "rest");
    spark
        .conf()
        .set("spark.sql.catalog.rest.uri", "http://127.0.0.1:" + relay.getAddress().getPort());
    sql("CREATE NAMESPACE rest.db");
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      requests.add(path + " " + body);
      Reply reply =
          fixedReplies.containsKey(path) ? fixedReplies.get(path) : forward(exchange, body);
      byte[] bytes = reply.body().getBytes(UTF_8);
      // A kept connection waits for a delayed acknowledgement on each reply.
      exchange.getResponseHeaders().set("Connection", "close");
      exchange.sendResponseHeaders(reply.status(), bytes.length == 0 ? -1 : bytes.length);
      exchange.getResponseBody().write(bytes);
    } catch (InterruptedException e) {
      throw new IOException(e);
    }
  }

  private Reply forward(HttpExchange exchange, String body)
      throws IOException, InterruptedException {
    String sent = body;
    if (takesAbsoluteLocations && exchange.getRequestURI().getPath().endsWith("/register")) {
      ObjectNode request = (ObjectNode) JSON.readTree(body);
      String given = request.get("location").asText();
      String within = Location.parse(path("served")).pathTo(Location.ofUrl(given)).orElse(given);
      sent = request.put("location", within).toString();
    }
    HttpResponse<String> reply =
        HTTP.send(
            HttpRequest.newBuilder(
                    URI.create("http://127.0.0.1:" + server.getPort() + exchange.getRequestURI()))
                .version(HttpClient.Version.HTTP_1_1)
                .header("Content-Type", "application/json")
                .method(exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofString(sent))
                .build(),
            HttpResponse.BodyHandlers.ofString());
    return new Reply(
        reply.statusCode(),
        !returnsProperties && JSON.readTree(reply.body()) instanceof ObjectNode fields
            ? fields.without("properties").toString()
            : reply.body());
  }

  private DirectoryNamespace connect() {
    DirectoryNamespace namespace = new DirectoryNamespace();
    namespace.initialize(new HashMap<>(Map.of("root", path("served"))), Native.allocator());
    return namespace;
  }
}
