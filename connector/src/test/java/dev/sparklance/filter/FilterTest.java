package dev.sparklance.filter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.filter.sql.LanceSql;
import dev.sparklance.scan.plan.FilterPushdown;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.testing.Tables;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.LiteralValue;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;

/** Filters as values, without a session or a table. */
class FilterTest {
  private static final FilterTranslator TRANSLATOR =
      new FilterTranslator(Tables.version(1, List.of()), Tables.DEFAULTS);

  @Test
  void negationGoesDownToTheLeaves() {
    assertThat(
            sql(of("NOT", of("OR", of("<", column("n"), number(3)), of("IS_NULL", column("s"))))))
        .isEqualTo("`n` >= 3 AND `s` IS NOT NULL");
    assertThat(sql(of("NOT", of("<=>", number(3), column("n")))))
        .isEqualTo("(`n` IS NULL OR `n` <> 3)");
    assertThat(sql(of(">", number(3), column("n")))).isEqualTo("`n` < 3");
  }

  @Test
  void aPartThatLanceCannotTakeLeavesTheRestIncomplete() {
    Predicate known = of("=", column("n"), number(1));
    Predicate unknown = of("IS_NULL", column("tags"));
    assertThat(TRANSLATOR.translate(of("AND", known, unknown)))
        .contains(new FilterTranslator.Translation(filter(known), false));
    assertThat(TRANSLATOR.translate(of("OR", known, unknown))).isEmpty();
    assertThat(TRANSLATOR.translate(of("NOT", of("AND", known, unknown)))).isEmpty();
  }

  @Test
  void valuesAreSpeltAsTheColumnStoresThem() {
    assertThat(sql(of("=", column("s"), text("it's"))))
        .isEqualTo("`s` = CAST(X'69742773' AS STRING)");
    assertThat(sql(of(">", column("d"), new LiteralValue<>(0.0, DataTypes.DoubleType))))
        .isEqualTo("(`d` > CAST('0.0' AS DOUBLE) OR isnan(`d`))");
    assertThat(sql(of(">=", column("at"), new LiteralValue<>(1_500_000L, DataTypes.TimestampType))))
        .isEqualTo("`at` >= arrow_cast(2, 'Timestamp(Second, Some(\"UTC\"))')");
  }

  @Test
  void aFilterFollowsItsFieldThroughARename() {
    Filter filter = filter(of("=", column("n"), number(1)));
    TableSchema swapped =
        Tables.SCHEMA.withFields(
            List.of(
                Fields.withName(Tables.SCHEMA.fields().get(1), "n"),
                Fields.withName(Tables.SCHEMA.fields().get(0), "s")));
    assertThat(LanceSql.render(filter, swapped)).isEqualTo("`s` = 1");
  }

  @Test
  void aValueThatLooksLikeAColumnIsNotOne() {
    assertThat(filter(of("=", column("s"), text("`n`"))).columns().map(FilterColumn::path))
        .containsExactly(List.of("s"));
  }

  @Test
  void aRowIsTestedAsSparkWould() {
    Filter positive = filter(of(">", column("d"), new LiteralValue<>(0.0, DataTypes.DoubleType)));
    assertThat(
            Stream.of(Double.NaN, 0.1, 0.0, -0.0, null)
                .map(value -> positive.test(column -> value)))
        .containsExactly(true, true, false, false, false);
    Filter others = filter(of("NOT", of("IN", column("n"), number(1), number(2))));
    assertThat(Stream.of(1, 3, null).map(value -> others.test(column -> value)))
        .containsExactly(false, true, false);
    Filter prefixed = filter(of("STARTS_WITH", column("s"), text("ab")));
    assertThat(
            Stream.of("abc", "a", null)
                .map(value -> prefixed.test(column -> UTF8String.fromString(value))))
        .containsExactly(true, false, false);
  }

  @Test
  void boundsDecideOnlyWhatHoldsForEveryRow() {
    Random random = new Random(1);
    int ruledOut = 0;
    int ruledIn = 0;
    for (int trial = 0; trial < 5000; trial++) {
      Filter filter = filter(randomPredicate(random, 3));
      List<Integer> values =
          random.ints(1 + random.nextInt(3), -2, 8).mapToObj(n -> n < 0 ? null : n).toList();
      List<Integer> present = values.stream().filter(Objects::nonNull).sorted().toList();
      Bounds bounds =
          present.isEmpty()
              ? Bounds.ofNulls(values.size())
              : new Bounds(
                  present.get(0),
                  present.get(present.size() - 1),
                  values.size() - present.size(),
                  present.size(),
                  random.nextBoolean());
      if (!filter.mayMatch(column -> bounds)) {
        ruledOut++;
        assertThat(values).as("%s", filter).noneMatch(value -> filter.test(column -> value));
      }
      if (filter.mustMatch(column -> bounds)) {
        ruledIn++;
        assertThat(values).as("%s", filter).allMatch(value -> filter.test(column -> value));
      }
    }
    assertThat(ruledOut).isGreaterThan(1000);
    assertThat(ruledIn).isGreaterThan(500);
  }

  @Test
  void sparkKeepsABoundOnlyWhenAskedTo() {
    Predicate bound = of("<", column("n"), number(3));
    FilterPushdown shared = new FilterPushdown(TRANSLATOR);
    assertThat(shared.offer(List.of(bound), all -> part -> true)).containsExactly(bound);
    assertThat(shared.offer(List.of(of("IS_NOT_NULL", column("n"))), all -> part -> true))
        .isEmpty();
    assertThat(shared.isOptional()).isTrue();
    assertThat(shared.offer(List.of(of("IS_NOT_NULL", column("s"))), all -> part -> true))
        .isEmpty();
    assertThat(shared.isOptional()).isFalse();
    assertThat(new FilterPushdown(TRANSLATOR).offer(List.of(bound), all -> part -> false))
        .isEmpty();
  }

  private static Predicate randomPredicate(Random random, int depth) {
    return switch (random.nextInt(depth == 0 ? 3 : 6)) {
      case 0 ->
          of(
              List.of("=", "<>", "<", "<=", ">", ">=", "<=>").get(random.nextInt(7)),
              column("n"),
              number(random.nextInt(8)));
      case 1 -> of("IN", column("n"), number(random.nextInt(8)), number(random.nextInt(8)));
      case 2 -> of("IS_NULL", column("n"));
      case 3 -> of("NOT", randomPredicate(random, depth - 1));
      default ->
          of(
              random.nextBoolean() ? "AND" : "OR",
              randomPredicate(random, depth - 1),
              randomPredicate(random, depth - 1));
    };
  }

  private static String sql(Predicate predicate) {
    return LanceSql.render(filter(predicate), Tables.SCHEMA);
  }

  private static Filter filter(Predicate predicate) {
    return TRANSLATOR.translate(predicate).orElseThrow().filter();
  }

  private static Predicate of(String name, Expression... operands) {
    return new Predicate(name, operands);
  }

  private static Expression column(String name) {
    return Expressions.column(name);
  }

  private static Expression number(int value) {
    return new LiteralValue<>(value, DataTypes.IntegerType);
  }

  private static Expression text(String value) {
    return new LiteralValue<>(UTF8String.fromString(value), DataTypes.StringType);
  }
}
