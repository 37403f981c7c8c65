package dev.sparklance.table;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A data or deletion file that a version names.
 *
 * @param path within the table that holds it
 * @param baseId which table that is, if it is the source of a clone or a branch
 */
public record StoredFile(String path, @Nullable Integer baseId) implements Serializable {}
