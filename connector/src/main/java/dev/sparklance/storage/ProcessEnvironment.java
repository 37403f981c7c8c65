package dev.sparklance.storage;

import com.sun.jna.Function;
import com.sun.jna.Platform;

/** The environment as native code sees it. Java 17 has no call of its own to change it. */
public final class ProcessEnvironment {
  private ProcessEnvironment() {}

  public static void set(String name, String value) {
    call("setenv", name, value, 1);
  }

  /** Keeps a value that the user has set. */
  public static void setDefault(String name, String value) {
    call("setenv", name, value, 0);
  }

  static void unset(String name) {
    call("unsetenv", name);
  }

  private static void call(String function, Object... arguments) {
    Function.getFunction(Platform.C_LIBRARY_NAME, function).invokeInt(arguments);
  }
}
