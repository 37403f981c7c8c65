package dev.sparklance.engine.workaround;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.engine.Native;
import dev.sparklance.engine.format.Manifest;
import dev.sparklance.engine.format.Protobuf;
import dev.sparklance.engine.ref.Refs;
import dev.sparklance.engine.workaround.page.PageRules;
import dev.sparklance.schema.Fields;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.TableRef;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.NodeTables;
import dev.sparklance.testing.OtherClient;
import dev.sparklance.testing.RawManifest;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.LargeVarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.lance.Dataset;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.ScalarIndexParams;
import org.lance.index.vector.HnswBuildParams;
import org.lance.index.vector.IvfBuildParams;
import org.lance.index.vector.VectorIndexParams;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.Query;
import org.lance.ipc.ScanOptions;
import org.lance.ipc.ScanStats;
import org.lance.operation.Merge;

/**
 * Shows each fault of lance-core that a class of this package works around, by calling lance-core
 * itself. When one of these fails after an upgrade, the fault is gone, and its workaround can be
 * deleted.
 */
class LanceFaultsTest extends LanceTest {
  @Retention(RetentionPolicy.RUNTIME)
  private @interface Needs {
    Class<?>[] value();
  }

  private static final String STABLE =
      "CREATE TABLE cat.t USING lance TBLPROPERTIES (enable_stable_row_ids = true) AS ";

  @Test
  void everyWorkaroundHasAFaultHere() throws IOException {
    List<String> shown =
        Arrays.stream(getClass().getDeclaredMethods())
            .flatMap(test -> Stream.ofNullable(test.getAnnotation(Needs.class)))
            .flatMap(needs -> Arrays.stream(needs.value()))
            .map(type -> type.getSimpleName() + ".java")
            .toList();
    assertThat(shown)
        .containsAll(
            files("src/main/java/dev/sparklance/engine/workaround").stream()
                .filter(file -> !file.startsWith("page/"))
                .toList());
  }

  @Test
  @Needs(UncommittedIndex.class)
  void someIndexesCannotBeBuiltWithoutACommit() {
    sql("CREATE TABLE cat.t USING lance AS SELECT 'text' s");
    IndexParams params =
        IndexParams.builder().setScalarIndexParams(ScalarIndexParams.create("ngram")).build();
    IndexOptions ofFragments =
        IndexOptions.builder(List.of("s"), IndexType.NGRAM, params)
            .withFragmentIds(List.of(0))
            .build();
    assertFails(() -> OtherClient.change(pathOf("t"), table -> table.createIndex(ofFragments)))
        .contains("does not support fragment training");
  }

  @Test
  @Needs(GraphParams.class)
  void theBuilderRefusesAGraphOfWholeVectors() {
    VectorIndexParams.Builder params =
        new VectorIndexParams.Builder(new IvfBuildParams.Builder().build());
    assertFails(() -> params.setHnswParams(new HnswBuildParams.Builder().build()).build())
        .contains("HNSW must be combined");
  }

  /**
   * The reason for JsonKeys. The documents sort by their first key, and the index is on the second.
   */
  @Test
  void aJsonIndexOfItsOwnLosesRows() {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('j.lance.type' = 'json') AS SELECT id,"
            + " to_json(named_struct('a', string(10000 + id), 'n', id % 100)) j FROM range(0, 9000,"
            + " 1, 1)");
    IndexParams params =
        IndexParams.builder()
            .setScalarIndexParams(
                ScalarIndexParams.create(
                    "json", "{\"target_index_type\": \"btree\", \"path\": \"n\"}"))
            .build();
    OtherClient.change(
        pathOf("t"),
        table ->
            table.createIndex(
                IndexOptions.builder(List.of("j"), IndexType.SCALAR, params).build()));
    assertThat(column("id", scan().filter("json_get_int(j, 'n') = 98"))).hasSizeLessThan(90);
    assertThat(rows("SELECT id FROM cat.t WHERE get_json_object(j, '$.n') = '98'")).hasSize(90);
  }

  /**
   * The reason for SchemaRules to refuse it. Nor can lance-core 7 or Node 0.40 fetch such a blob.
   */
  @Test
  void aBlobInAListCannotBeWritten() {
    Schema schema =
        new Schema(
            List.of(Fields.of("frames", ArrowType.List.INSTANCE, true, Fields.blob("item", true))));
    try (VectorSchemaRoot row = VectorSchemaRoot.create(schema, Native.allocator())) {
      row.allocateNew();
      ListVector frames = (ListVector) row.getVector(0);
      StructVector blobs = (StructVector) frames.getDataVector();
      blobs.setIndexDefined(frames.startNewValue(0));
      ((LargeVarBinaryVector) blobs.getChild("data")).setSafe(0, new byte[] {1});
      frames.endValue(0, 1);
      row.setRowCount(1);
      assertFails(() -> OtherClient.write(pathOf("t"), row, "2.2"))
          .contains("Blob v2 struct missing `kind` field");
    }
  }

  @Test
  @Needs(AddressIndexes.class)
  void aZoneMapLosesRowsWithStableIds() {
    sql(STABLE + "SELECT id, id % 6 n FROM range(0, 120, 1, 4)");
    OtherClient.index(pathOf("t"), "n", IndexType.ZONEMAP);
    assertThat(column("id", scan().filter("n = 5"))).hasSizeLessThan(20);
  }

  @Test
  @Needs(BlobLayout.class)
  void aNullBlobIsWrittenAsAnEmptyOne() throws IOException {
    try (VectorSchemaRoot row =
        VectorSchemaRoot.create(new Schema(List.of(Fields.blob("b", true))), Native.allocator())) {
      row.setRowCount(1);
      OtherClient.write(pathOf("t"), row, "2.2");
    }
    assertThat(column("b", scan())).singleElement().isNotEqualTo("null");
  }

  @Test
  @Needs(EarlyColumns.class)
  void aScanCannotBeToldWhichColumnsToReadEarly() {
    assertThat(Arrays.stream(ScanOptions.Builder.class.getMethods()).map(Method::getName))
        .contains("filter")
        .noneMatch(name -> name.matches("(?i).*(materializ|early|eager).*"));
  }

  @Test
  @Needs(FileModes.class)
  void aNewFileIsOnlyItsOwners() throws IOException {
    sql("CREATE TABLE cat.t USING lance AS SELECT id FROM range(0, 3, 1, 1)");
    OtherClient.change(pathOf("t"), table -> table.delete("id = 1"));
    Path deletions = Path.of(pathOf("t"), "_deletions", files(pathOf("t") + "/_deletions").get(0));
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(deletions)))
        .isEqualTo("rw-------");
  }

  @Test
  @Needs(InheritedIndexes.class)
  void aCloneOfACloneSeeksItsIndexesInTheWrongTable() {
    sql(
        "CREATE TABLE cat.t USING lance AS SELECT id FROM range(3)",
        "CREATE INDEX i ON cat.t (id)");
    new Refs(snapshot(pathOf("t"))).cloneTo(TableRef.atPath(path("first"), StorageOptions.NONE));
    new Refs(snapshot(path("first"))).cloneTo(TableRef.atPath(path("second"), StorageOptions.NONE));
    assertFails(() -> OtherClient.column(path("second"), "id", scan().filter("id = 1")))
        .containsIgnoringCase("not found");
  }

  @Test
  @Needs(InterleavedRowIds.class)
  void aVectorSearchLosesRowsWhoseIdsInterleave() {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES (enable_stable_row_ids = true, update_mode ="
            + " 'rows', 'v.lance.type' = 'vector(2)') AS SELECT id, 0 n, array(float(id), 1F) v"
            + " FROM range(0, 600, 1, 1)",
        "UPDATE cat.t SET n = 1 WHERE id % 2 = 0");
    OtherClient.compact(pathOf("t"));
    OtherClient.index(pathOf("t"), "v", IndexType.IVF_FLAT);
    OtherClient.change(pathOf("t"), table -> table.delete("id = 599"));
    Query nearest =
        new Query.Builder().setColumn("v").setKey(new float[] {0, 1}).setK(4).setNprobes(2).build();
    assertThat(column("id", scan().nearest(nearest))).isNotEqualTo(List.of("0", "1", "2", "3"));
  }

  @Test
  @Needs(PageClashes.class)
  void aBatchOfPagesWithAndWithoutNullStructsFails() {
    sql(
        "CREATE TABLE cat.t USING lance AS SELECT CASE WHEN pmod(hash(id), 100) < 3 THEN"
            + " named_struct('l', array(id, 7)) WHEN pmod(hash(id), 100) < 90 THEN"
            + " named_struct('l', NULL) END s FROM range(0, 8000, 1, 1)");
    assertFails(() -> column("s", scan())).contains("Incorrect number of nulls");
  }

  @Test
  @Needs(PageRules.class)
  void aLongRunOfNullListsCannotBeReadBack() throws IOException {
    OtherClient.writeListsWithNulls(pathOf("t"), 110_000, 20_000, 70_000);
    assertFails(() -> rows("SELECT count(x) FROM cat.t")).contains("damaged when it was written");
  }

  @Test
  @Needs(ScanView.class)
  void withStableIdsAnOffsetReadsTheRowsBeforeIt() {
    sql(STABLE + "SELECT md5(string(id)) s FROM range(0, 200000, 1, 1)");
    long read =
        OtherClient.ask(pathOf("t"), table -> bytesRead(table, scan().offset(199_999).limit(1)));
    assertThat(read).isGreaterThan(snapshot(pathOf("t")).fragments().get(0).bytes() / 2);
  }

  @Test
  @Needs(SchemaOperations.class)
  void anOperationCannotPassOnADictionary() {
    Schema schema = snapshot(NodeTables.path("dictionary")).schema().arrow();

    assertFails(
            () ->
                Merge.builder()
                    .schema(schema)
                    .fragments(List.of())
                    .build()
                    .exportSchema(new RootAllocator()))
        .containsAnyOf("NullPointerException", "ictionary");
  }

  @Test
  @Needs(SlicedBatches.class)
  void slicedBooleansAreThoseOfOtherRows() {
    sql(STABLE + "SELECT id < 3 b FROM range(0, 20, 1, 1)");
    assertThat(column("b", scan().offset(3).limit(3))).containsExactly("true", "true", "true");
  }

  @Test
  @Needs(SplitStructs.class)
  void aFilteredScanTurnsNullStructsIntoStructsOfNulls() {
    sql(
        "CREATE TABLE cat.t USING lance AS SELECT id, IF(id > 5, named_struct('n', 1, 's', 'x'),"
            + " NULL) s FROM range(0, 20, 1, 1)");
    assertThat(column("s", scan().filter("id < 2"))).containsExactly("{}", "{}");
  }

  @Test
  @Needs(StaleEntries.class)
  void anIndexAnswersForARowsOldValue() throws Exception {
    sql(
        STABLE + "SELECT id, struct(id x) s FROM range(0, 20, 1, 1)",
        "CREATE TABLE cat.changes USING lance AS SELECT 1L id, struct(100L x) s",
        "CREATE INDEX nested ON cat.t (s.x)");
    OtherClient.upsert(pathOf("t"), pathOf("changes"));
    assertThat(column("id", scan().filter("s.x = 1"))).containsExactly("1");
  }

  @Test
  @Needs(UnknownFeatures.class)
  void aCommitErasesAFeatureFlagThatItDoesNotKnow() throws IOException {
    sql("CREATE TABLE cat.t USING lance AS SELECT id FROM range(3)");
    new RawManifest(pathOf("t")).set(1L << 40, Manifest.WRITER_FLAGS);
    OtherClient.change(pathOf("t"), table -> table.delete("id = 1"));
    assertThat(Protobuf.number(snapshot(pathOf("t")).manifest().message(), Manifest.WRITER_FLAGS))
        .isLessThan(1L << 40);
  }

  /**
   * These faults need a class loader, an object store, a hang or a full disk. After an upgrade,
   * take each workaround out and run InstallIT, the S3 tests, LargeBuildsTest and FullDiskIT.
   */
  @Test
  @Needs({CallbackClasses.class, EncodedKeys.class, NativeEnvironment.class, WrittenFiles.class})
  void theFaultsThatCannotBeShownHereAreOfThisRelease() {
    assertThat(Dataset.class.getProtectionDomain().getCodeSource().getLocation().getPath())
        .endsWith("lance-core-7.0.0.jar");
  }

  private static long bytesRead(Dataset table, ScanOptions.Builder options) {
    try (LanceScanner scanner = table.newScan(options.collectStats(true).build());
        ArrowReader batches = scanner.scanBatches()) {
      while (batches.loadNextBatch()) {
        assertThat(batches.getVectorSchemaRoot().getRowCount()).isOne();
      }
      return scanner.getStats().map(ScanStats::getBytesRead).orElseThrow();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  private List<String> column(String name, ScanOptions.Builder options) {
    return OtherClient.column(pathOf("t"), name, options);
  }

  private static ScanOptions.Builder scan() {
    return new ScanOptions.Builder();
  }
}
