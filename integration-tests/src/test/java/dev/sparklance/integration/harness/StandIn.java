package dev.sparklance.integration.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A small HTTP service on loopback, for one test class. */
public final class StandIn implements BeforeAllCallback, AfterAllCallback {
  /** Gives a reply's body, as XML or JSON, or nothing to refuse the request. */
  public interface Service {
    Optional<String> reply(String path, String body);
  }

  private final Service service;
  private final HttpServer server;

  public StandIn(Service service) {
    this.service = service;
    server =
        Uncheck.get(
            () -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            Optional<String> reply =
                service.reply(
                    exchange.getRequestURI().getPath(),
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            String text =
                reply.orElse(
                    "<ErrorResponse><Error><Code>AccessDenied</Code><Message>not for"
                        + " you</Message></Error></ErrorResponse>");
            exchange
                .getResponseHeaders()
                .set("Content-Type", text.startsWith("<") ? "text/xml" : "application/json");
            exchange.sendResponseHeaders(
                reply.isPresent() ? 200 : 403, text.getBytes(UTF_8).length);
            exchange.getResponseBody().write(text.getBytes(UTF_8));
          }
        });
    server.start();
  }

  @Override
  public void afterAll(ExtensionContext context) {
    server.stop(0);
  }
}
