package dev.sparklance.integration.harness;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.xbean.asm9.ClassReader;
import org.apache.xbean.asm9.Handle;
import org.apache.xbean.asm9.Type;
import org.apache.xbean.asm9.tree.AbstractInsnNode;
import org.apache.xbean.asm9.tree.ClassNode;
import org.apache.xbean.asm9.tree.InvokeDynamicInsnNode;
import org.apache.xbean.asm9.tree.MethodInsnNode;

/**
 * Finds the connector's calls that one Spark lacks. The JVM links a call only when it first runs,
 * so other tests miss those on the paths that they do not take on that release.
 */
public final class Linker {
  private record Call(String owner, String name, String descriptor, boolean onInterface) {}

  private Linker() {}

  /** Each as "Caller -> Owner.method". */
  public static Set<String> brokenCalls(SparkHome spark) throws IOException {
    Set<String> broken = new TreeSet<>();
    try (ZipFile bundle = new ZipFile(Project.bundle().toFile());
        URLClassLoader loader = loader(spark)) {
      for (ZipEntry entry : Collections.list(bundle.entries())) {
        if (entry.getName().matches("dev/sparklance/.*\\.class")) {
          ClassNode caller = new ClassNode();
          new ClassReader(bundle.getInputStream(entry)).accept(caller, ClassReader.SKIP_DEBUG);
          calls(caller)
              .filter(call -> !links(call, loader))
              .map(
                  call ->
                      "%s -> %s.%s"
                          .formatted(simple(caller.name), simple(call.owner()), call.name()))
              .forEach(broken::add);
        }
      }
    }
    return broken;
  }

  private static URLClassLoader loader(SparkHome spark) throws IOException {
    List<URL> urls = new ArrayList<>();
    try (DirectoryStream<Path> jars = Files.newDirectoryStream(spark.jars(), "*.jar")) {
      for (Path jar : jars) {
        urls.add(jar.toUri().toURL());
      }
    }
    urls.add(Project.bundle().toUri().toURL());
    return new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }

  private static Stream<Call> calls(ClassNode caller) {
    return caller.methods.stream()
        .flatMap(method -> Stream.of(method.instructions.toArray()))
        .flatMap(Linker::calls)
        .filter(call -> !call.owner().matches("(\\[|java/|dev/sparklance/|org/lance/).*"));
  }

  private static Stream<Call> calls(AbstractInsnNode instruction) {
    if (instruction instanceof MethodInsnNode call) {
      return Stream.of(new Call(call.owner, call.name, call.desc, call.itf));
    }
    return instruction instanceof InvokeDynamicInsnNode lambda
        ? Stream.of(lambda.bsmArgs)
            .filter(Handle.class::isInstance)
            .map(Handle.class::cast)
            .map(to -> new Call(to.getOwner(), to.getName(), to.getDesc(), to.isInterface()))
        : Stream.empty();
  }

  private static boolean links(Call call, ClassLoader loader) {
    try {
      Class<?> owner = Class.forName(call.owner().replace('/', '.'), false, loader);
      return owner.isInterface() == call.onInterface()
          && signatures(owner).anyMatch((call.name() + call.descriptor())::equals);
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  private static Stream<String> signatures(Class<?> owner) {
    Stream<Class<?>> lineage = Stream.iterate(owner, Objects::nonNull, Class::getSuperclass);
    Stream<String> methods =
        Stream.concat(
                Stream.of(owner.getMethods()),
                lineage.flatMap(type -> Stream.of(type.getDeclaredMethods())))
            .map(method -> method.getName() + Type.getMethodDescriptor(method));
    return Stream.concat(
        methods,
        Stream.of(owner.getDeclaredConstructors())
            .map(constructor -> "<init>" + Type.getConstructorDescriptor(constructor)));
  }

  private static String simple(String internalName) {
    return internalName.substring(internalName.lastIndexOf('/') + 1);
  }
}
