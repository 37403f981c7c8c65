package dev.sparklance.engine.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.LanceFragments;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.TableMetadata;
import dev.sparklance.testing.NodeTables;
import dev.sparklance.testing.OtherClient;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.Dataset;
import org.lance.Fragment;

/** Manifests as other clients wrote them, decoded without a session. */
class ManifestTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "scalars",
        "unsigned_half",
        "temporal",
        "decimals_wide",
        "nested",
        "large_list",
        "vectors",
        "json",
        "names",
        "history",
        "indexed",
        "blobs"
      })
  void itSaysWhatLanceCoreDoes(String name) {
    String path = NodeTables.path(name);
    try (Dataset lance = OtherClient.open(path)) {
      TableMetadata ours = read(name, lance.version()).metadata();
      assertThat(ours.schema().withoutIds().arrow()).isEqualTo(lance.getSchema());
      assertThat(LanceFragments.toLance(ours.fragments()))
          .usingRecursiveComparison()
          .isEqualTo(lance.getFragments().stream().map(Fragment::metadata).toList());
      assertThat(ours.format()).hasToString(lance.getLanceFileFormatVersion());
      assertThat(ours.createdAt()).isEqualTo(lance.getVersion().getDataTime().toInstant());
      assertThat(ours.properties()).isEqualTo(lance.getConfig());
    }
  }

  @Test
  void aDictionaryHasTheTypeOfItsValues() {
    assertThat(
            read("dictionary", 1).metadata().schema().fields().stream()
                .filter(field -> field.getDictionary() != null)
                .map(Field::getType))
        .containsExactly(
            ArrowType.Utf8.INSTANCE, ArrowType.Utf8.INSTANCE, new ArrowType.Int(64, true));
  }

  @Test
  void aZoneThatAbortsLanceCoreIsRefusedAndTheRestIsRead() {
    TableMetadata table = read("hazards/offset_zone", 1).metadata();
    assertThat(DataFragment.liveRows(table.fragments())).isPositive();
    assertThatThrownBy(table::schema).hasMessageContaining("column 't' has the time zone +05:30");
  }

  @Test
  void aPatchChangesOnlyWhatItNames() throws IOException {
    TableRef table = table("indexed");
    long version = Snapshot.latest(table).version();
    Manifest before = read("indexed", version);
    UUID dropped = before.indexes().get(0).id();
    ManifestPatch patch =
        new ManifestPatch(
            List.of(),
            Set.of(dropped),
            Map.of(),
            Map.of("é", Optional.of("1")),
            OptionalLong.of(99),
            Set.of(),
            Optional.empty());
    Manifest after =
        new Manifest(
            new ManifestFile(
                patch.applyTo(table, ManifestPaths.countedDown(table.location(), version))));
    assertThat(after.indexes()).isEqualTo(before.indexes().subList(1, before.indexes().size()));
    assertThat(after.metadata().properties())
        .containsAllEntriesOf(before.metadata().properties())
        .containsEntry("é", "1");
    assertThat(after.nextRowId()).isEqualTo(99);
    assertThat(after.metadata().fragments())
        .usingRecursiveComparison()
        .isEqualTo(before.metadata().fragments());
    assertThat(after.transaction().read(table))
        .isPresent()
        .isEqualTo(before.transaction().read(table));
  }

  @Test
  void aVersionIsDecodedOnce() {
    assertThat(Snapshot.latest(table("scalars")).manifest())
        .isSameAs(Snapshot.latest(table("scalars")).manifest());
  }

  private static Manifest read(String name, long version) {
    return Manifest.read(table(name), version);
  }

  private static TableRef table(String name) {
    return new TableRef(name, new Location("file", "", NodeTables.path(name)), StorageOptions.NONE);
  }
}
