package dev.sparklance.engine.workaround;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;

/**
 * lance-core calls our hooks from native threads, which look up its request classes in the system
 * class loader. A jar given through {@code --jars} is not there, so every commit would fail. Those
 * few classes are therefore defined in that loader, which the application's asks first.
 */
public final class CallbackClasses {
  private static final List<String> NAMES =
      List.of(
          "namespace.model.Identity",
          "namespace.model.DescribeTableRequest",
          "namespace.model.ListTableVersionsRequest",
          "namespace.model.DescribeTableVersionRequest",
          "namespace.model.CreateTableVersionRequest",
          // A thread of lance-core's looks this up at the start, and panics without it.
          "ipc.AsyncScanner");

  private CallbackClasses() {}

  public static void shareWithSystemLoader() {
    ClassLoader system = ClassLoader.getSystemClassLoader();
    synchronized (system) {
      NAMES.stream()
          .map(name -> "org.lance." + name)
          .filter(name -> !isVisible(name, system))
          .forEach(name -> define(name, system));
    }
  }

  private static boolean isVisible(String name, ClassLoader loader) {
    try {
      return loader.loadClass(name) != null;
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  private static void define(String name, ClassLoader loader) {
    try (InputStream in =
        CallbackClasses.class.getResourceAsStream("/" + name.replace('.', '/') + ".class")) {
      byte[] bytes = Objects.requireNonNull(in, name).readAllBytes();
      Method defineClass =
          ClassLoader.class.getDeclaredMethod(
              "defineClass", String.class, byte[].class, int.class, int.class);
      defineClass.setAccessible(true);
      defineClass.invoke(loader, name, bytes, 0, bytes.length);
    } catch (IOException | ReflectiveOperationException | InaccessibleObjectException e) {
      throw new IllegalStateException(
          "spark-lance needs --add-opens=java.base/java.lang=ALL-UNNAMED, as spark-submit passes,"
              + " or its jar on the JVM's class path.",
          e);
    }
  }
}
