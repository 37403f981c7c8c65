package dev.sparklance.engine.decode;

import java.io.IOException;

/** A page is stored in a way that only lance-core decodes. */
final class UnknownLayout extends IOException {
  private static final long serialVersionUID = 1;

  static void unless(boolean known) throws UnknownLayout {
    if (!known) {
      throw new UnknownLayout();
    }
  }
}
