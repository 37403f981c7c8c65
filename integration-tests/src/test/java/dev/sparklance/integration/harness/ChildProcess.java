package dev.sparklance.integration.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A running program. Its output stays in integration-tests/target/logs. */
public final class ChildProcess implements AutoCloseable {
  private static final Duration TIME_LIMIT = Duration.ofMinutes(8);
  private static final int CHARACTERS_SHOWN = 6_000;

  private final Process process;
  private final Path logs;

  public record Result(int exitCode, String stdout, String stderr) {}

  private ChildProcess(Process process, Path logs) {
    this.process = process;
    this.logs = logs;
  }

  public static ChildProcess start(String name, ProcessBuilder command) throws IOException {
    Path logs = Files.createTempDirectory(Files.createDirectories(Project.logs()), name + "-");
    command.redirectOutput(logs.resolve("stdout").toFile());
    command.redirectError(logs.resolve("stderr").toFile());
    return new ChildProcess(command.start(), logs);
  }

  /** Starts the JVM that runs the tests once more. */
  public static ChildProcess java(String name, List<String> arguments) throws IOException {
    return java(name, arguments, Map.of());
  }

  /** Like {@link #java(String, List)}, with more environment variables. */
  static ChildProcess java(String name, List<String> arguments, Map<String, String> variables)
      throws IOException {
    List<String> command = new ArrayList<>(arguments);
    command.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().putAll(variables);
    return start(name, builder);
  }

  static int freePort() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      return free.getLocalPort();
    }
  }

  /** Waits until a server takes connections on loopback. */
  void awaitListening(int port) throws InterruptedException {
    Instant deadline = Instant.now().plusSeconds(60);
    while (isAlive() && Instant.now().isBefore(deadline)) {
      try {
        new Socket(InetAddress.getLoopbackAddress(), port).close();
        return;
      } catch (IOException notYet) {
        Thread.sleep(100);
      }
    }
    throw failure("never listened on port " + port);
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public Result await() throws InterruptedException {
    try {
      if (!process.waitFor(TIME_LIMIT.toSeconds(), TimeUnit.SECONDS)) {
        throw failure("did not end within " + TIME_LIMIT.toMinutes() + " minutes");
      }
      return new Result(process.exitValue(), read("stdout"), read("stderr"));
    } finally {
      close();
    }
  }

  /** Returns the standard output, or fails the test if the program failed. */
  public String awaitSuccess() throws InterruptedException {
    Result result = await();
    if (result.exitCode() != 0) {
      throw failure("exited with " + result.exitCode());
    }
    return result.stdout();
  }

  /** Kills the program and whatever it started. */
  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
  }

  AssertionError failure(String what) {
    return new AssertionError(
        "The program %s. See %s%n-- stdout --%n%s%n-- stderr --%n%s"
            .formatted(what, logs, tail("stdout"), tail("stderr")));
  }

  private String tail(String stream) {
    String text = read(stream);
    return text.substring(Math.max(0, text.length() - CHARACTERS_SHOWN));
  }

  private String read(String stream) {
    try {
      return new String(Files.readAllBytes(logs.resolve(stream)), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
