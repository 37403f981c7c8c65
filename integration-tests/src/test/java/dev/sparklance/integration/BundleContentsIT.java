package dev.sparklance.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.integration.harness.Linker;
import dev.sparklance.integration.harness.Project;
import dev.sparklance.integration.harness.SparkHome;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class BundleContentsIT {
  @ParameterizedTest
  @MethodSource("dev.sparklance.integration.harness.SparkHome#all")
  void sharesNoPackageWithSpark(SparkHome spark) throws IOException {
    Set<String> sparkPackages = new HashSet<>();
    try (DirectoryStream<Path> jars = Files.newDirectoryStream(spark.jars(), "*.jar")) {
      for (Path jar : jars) {
        sparkPackages.addAll(packages(jar));
      }
    }
    assertThat(sparkPackages).contains("org/apache/spark/sql/", "org/apache/arrow/vector/");
    assertThat(packages(Project.bundle()))
        .contains("org/lance/")
        .filteredOn(sparkPackages::contains)
        .isEmpty();
  }

  @ParameterizedTest
  @MethodSource("dev.sparklance.integration.harness.SparkHome#all")
  void callsOnlyWhatSparkHas(SparkHome spark) throws IOException {
    Set<String> broken = Linker.brokenCalls(spark);
    if (!spark.version().startsWith("4.0.")) {
      // That rule runs only on 4.0.
      broken.removeIf(call -> call.startsWith("OmittedColumns "));
    }
    if (spark.version().startsWith("4.0.")) {
      broken.removeIf(call -> call.startsWith("ConstraintSyntax "));
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void hasNativeLibrariesOnlyForThePlatformsOfLance() throws IOException {
    assertThat(entries(Project.bundle()))
        .filteredOn(name -> name.matches(".*\\.(so|dylib|dll|jnilib)"))
        .containsExactlyInAnyOrder(
            "nativelib/linux-x86-64/liblance_jni.so",
            "nativelib/linux-aarch64/liblance_jni.so",
            "nativelib/darwin-aarch64/liblance_jni.dylib",
            "com/sun/jna/linux-x86-64/libjnidispatch.so",
            "com/sun/jna/linux-aarch64/libjnidispatch.so",
            "com/sun/jna/darwin-aarch64/libjnidispatch.jnilib",
            "arrow_cdata_jni/x86_64/libarrow_cdata_jni.so",
            "arrow_cdata_jni/aarch_64/libarrow_cdata_jni.so",
            "arrow_cdata_jni/aarch_64/libarrow_cdata_jni.dylib");
  }

  @Test
  void hasOnlyTwoInterfacesOfArrowDataset() throws IOException {
    assertThat(entries(Project.bundle()))
        .filteredOn(name -> name.startsWith("org/apache/arrow/dataset/"))
        .containsExactlyInAnyOrder(
            "org/apache/arrow/dataset/scanner/Scanner.class",
            "org/apache/arrow/dataset/scanner/ScanTask.class");
  }

  @Test
  void registersItselfWithSpark() throws IOException {
    try (ZipFile bundle = new ZipFile(Project.bundle().toFile())) {
      for (String service :
          List.of("sources.DataSourceRegister", "SparkSessionExtensionsProvider")) {
        ZipEntry providers = bundle.getEntry("META-INF/services/org.apache.spark.sql." + service);
        assertThat(providers).as(service).isNotNull();
        assertThat(new String(bundle.getInputStream(providers).readAllBytes(), UTF_8))
            .contains("dev.sparklance.");
      }
    }
  }

  private static List<String> packages(Path jar) throws IOException {
    return entries(jar).stream()
        .filter(name -> name.endsWith(".class"))
        .map(name -> name.substring(0, name.lastIndexOf('/') + 1))
        .distinct()
        .toList();
  }

  private static List<String> entries(Path jar) throws IOException {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      return zip.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName).toList();
    }
  }
}
