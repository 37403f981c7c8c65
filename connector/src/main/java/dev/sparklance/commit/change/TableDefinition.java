package dev.sparklance.commit.change;

import dev.sparklance.engine.file.FileSpec;
import java.util.Map;

/** All that is decided when a table is created or replaced. */
public record TableDefinition(
    FileSpec files, boolean stableRowIds, Map<String, String> properties) {}
