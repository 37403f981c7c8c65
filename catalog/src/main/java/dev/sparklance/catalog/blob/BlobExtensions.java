package dev.sparklance.catalog.blob;

import dev.sparklance.blob.BlobReader;
import dev.sparklance.catalog.function.Signature;
import dev.sparklance.error.Refusal;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.SparkRelease;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.unsafe.types.UTF8String;
import scala.collection.immutable.Seq;
import scala.runtime.BoxedUnit;

/** Registers {@code blob_range}. Spark finds this class by itself, so users configure nothing. */
public final class BlobExtensions implements SparkSessionExtensionsProvider {
  public static final Signature BLOB_RANGE =
      new Signature(
          BlobRange.NAME,
          "Reads part of one row's blob.",
          List.of("table", "column", "_rowid", "offset", "length"),
          List.of(),
          List.of(),
          "those bytes");

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    if (!SparkRelease.isSupported()) {
      return BoxedUnit.UNIT;
    }
    scala.Function1<Seq<Expression>, Expression> builder = arguments -> call(Scala.list(arguments));
    extensions.injectFunction(
        new scala.Tuple3<>(
            new FunctionIdentifier(BlobRange.NAME), BLOB_RANGE.info(BlobRange.class), builder));
    extensions.injectPreCBORule(session -> new PinBlobVersion());
    return BoxedUnit.UNIT;
  }

  private static Expression call(List<Expression> arguments) {
    if (arguments.size() != BLOB_RANGE.required().size()
        || !arguments.subList(0, 2).stream()
            .allMatch(text -> text.foldable() && text.eval(null) instanceof UTF8String)) {
      throw Refusal.invalidArgument(
          "Call it as blob_range('table', 'column', _rowid, offset, length).");
    }
    BlobReader reader =
        LanceBlobs.reader(
            arguments.get(0).eval(null).toString(), arguments.get(1).eval(null).toString());
    return new ApplyFunctionExpression(new BlobRange(reader), Scala.seq(arguments.subList(2, 5)));
  }
}
