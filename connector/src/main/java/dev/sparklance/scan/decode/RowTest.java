package dev.sparklance.scan.decode;

import dev.sparklance.engine.decode.Selection;
import java.io.IOException;

/** Applies a filter to many rows at once, and decodes only what it must to do so. */
@FunctionalInterface
interface RowTest {
  /** Those of some rows, which are not none, that pass. It is the very same selection if all do. */
  Selection keep(Selection rows) throws IOException;
}
