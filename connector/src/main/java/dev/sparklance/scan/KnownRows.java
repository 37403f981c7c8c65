package dev.sparklance.scan;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.types.StructType;

/** An answer that was found while the query was planned. */
public record KnownRows(StructType readSchema, InternalRow[] rows, String description)
    implements LocalScan {}
