package dev.sparklance.testing;

import dev.sparklance.engine.TableDirectory;
import dev.sparklance.statistics.StatisticsStore;
import dev.sparklance.storage.Location;
import java.io.File;
import java.nio.file.Files;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.Uncheck;

/** What can happen to a table's statistics. After a loss, later writes make them partial. */
public enum StatisticsDamage {
  NONE,
  LOST,
  UNREADABLE;

  public void doTo(String table) {
    File folder = new File(table, TableDirectory.STATISTICS);
    if (this == LOST) {
      Uncheck.accept(FileUtils::deleteDirectory, folder);
    } else if (this == UNREADABLE && folder.exists()) {
      FileUtils.listFiles(folder, null, true)
          .forEach(
              file ->
                  Uncheck.run(() -> Files.writeString(file.toPath(), "not what Lance wrote here")));
    }
    StatisticsStore.forget(Location.parse(table));
  }
}
