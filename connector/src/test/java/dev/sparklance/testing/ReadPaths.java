package dev.sparklance.testing;

import dev.sparklance.scan.task.ReadPath;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.config.Property;

/** Counts the read paths that this JVM takes until it is closed. */
public final class ReadPaths extends AbstractAppender implements AutoCloseable {
  private static final String LOGGER = ReadPath.class.getName();

  private final LoggerContext context = (LoggerContext) LogManager.getContext(false);
  private final Map<ReadPath, Long> counts = new ConcurrentHashMap<>();

  public ReadPaths() {
    super(LOGGER, null, null, false, Property.EMPTY_ARRAY);
    start();
    LoggerConfig config = new LoggerConfig(LOGGER, Level.DEBUG, false);
    config.addAppender(this, null, null);
    context.getConfiguration().addLogger(LOGGER, config);
    context.updateLoggers();
  }

  @Override
  public void append(LogEvent event) {
    counts.merge(
        ReadPath.valueOf(event.getMessage().getFormattedMessage().split(" ", 2)[0]), 1L, Long::sum);
  }

  public Set<ReadPath> taken() {
    return counts.keySet();
  }

  public Map<ReadPath, Long> counts() {
    return new TreeMap<>(counts);
  }

  @Override
  public void close() {
    context.getConfiguration().removeLogger(LOGGER);
    context.updateLoggers();
  }
}
