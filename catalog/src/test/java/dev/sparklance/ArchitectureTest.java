package dev.sparklance;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.sparklance.option.FileFormat;
import org.junit.jupiter.api.Test;

/** The rules of docs/architecture.md. */
class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.sparklance");

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.sparklance.(*)..").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void aTablesValuesNeedNeitherSparkNorStorage() {
    noClasses()
        .that()
        .resideInAPackage("..sparklance.table..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.spark..",
            "java.nio.file..",
            "..sparklance.engine..",
            "..sparklance.storage..")
        .check(CLASSES);
  }

  @Test
  void onlyTheTableAndTheFileWritersKnowOfTheLegacyFormat() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "..sparklance.table",
            "..sparklance.option",
            "..engine.format",
            "..engine.file",
            "..write.column")
        .should()
        .accessField(FileFormat.class, "LEGACY")
        .check(CLASSES);
  }

  @Test
  void onlyTheEngineCallsLanceCore() {
    noClasses()
        .that()
        .resideOutsideOfPackages("..engine..", "..catalog")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.lance..")
        .check(CLASSES);
    noClasses()
        .that()
        .resideInAPackage("..catalog")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.lance", "org.lance.ipc", "org.lance.operation")
        .check(CLASSES);
  }

  /** Maven's class path has Google's libraries, but Spark's own distribution shades them. */
  @Test
  void nothingNeedsALibraryThatSparkShades() {
    noClasses().should().dependOnClassesThat().resideInAPackage("com.google..").check(CLASSES);
  }
}
