package dev.catbird.stored;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.job.Storage;
import dev.catbird.support.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The schema changes only on purpose, and is the same on every version of PostgreSQL. */
class StoredSchemaTest {
  // Left out is what servers differ in: NOT NULL as a constraint, and how a view qualifies columns.
  private static final String DESCRIBE =
      """
      WITH own AS (SELECT current_schema()::regnamespace::oid AS id),
      relation AS (
        SELECT c.* FROM pg_class c, own
        WHERE relnamespace = own.id AND relname !~ '^cb_migration_history')
      SELECT regexp_replace(replace(line, current_schema() || '.', ''), '\\s+', ' ', 'g') COLLATE "C"
      FROM (
        SELECT concat_ws(' ', relname || ':', CASE relkind WHEN 'v' THEN 'view' ELSE 'table' END,
            CASE relpersistence WHEN 'u' THEN 'unlogged' END, reloptions, pg_get_partkeydef(oid),
            pg_get_expr(relpartbound, oid),
            md5(regexp_replace(pg_get_viewdef(oid), '\\w+\\.|\\s', '', 'g'))) AS line
        FROM relation WHERE relkind IN ('r', 'p', 'v')
        UNION ALL
        SELECT concat_ws(' ', relname || ': column', to_char(attnum, 'FM00'), attname,
            format_type(atttypid, atttypmod), CASE WHEN attnotnull THEN 'not null' END,
            'collate ' || nullif(collname, 'default'), 'identity ' || nullif(attidentity::text, ''),
            CASE attgenerated WHEN '' THEN 'default ' ELSE 'generated ' END || pg_get_expr(adbin, adrelid),
            'storage ' || nullif(attstorage, typstorage)::text,
            'compression ' || nullif(attcompression::text, ''))
        FROM relation r JOIN pg_attribute ON attrelid = r.oid AND attnum > 0 AND NOT attisdropped
        JOIN pg_type t ON t.oid = atttypid
        LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
        LEFT JOIN pg_collation c ON c.oid = attcollation
        WHERE relkind IN ('r', 'p', 'v') AND NOT relispartition
        UNION ALL
        SELECT relname || ': ' || pg_get_indexdef(indexrelid)
        FROM relation r JOIN pg_index ON indrelid = r.oid
        UNION ALL
        SELECT relname || ': ' || pg_get_constraintdef(c.oid)
        FROM relation r JOIN pg_constraint c ON conrelid = r.oid AND contype <> 'n'
        UNION ALL
        SELECT relname || ': ' || pg_get_triggerdef(t.oid)
        FROM relation r JOIN pg_trigger t ON tgrelid = r.oid AND NOT tgisinternal
        UNION ALL
        SELECT format('%s: sequence %s from %s by %s to %s cache %s cycle %s', relname,
            seqtypid::regtype, seqstart, seqincrement, seqmax, seqcache, seqcycle)
        FROM relation r JOIN pg_sequence ON seqrelid = r.oid
        UNION ALL
        SELECT format('%s: enum %s', typname, array_agg(enumlabel ORDER BY enumsortorder))
        FROM own, pg_type t JOIN pg_enum ON enumtypid = t.oid WHERE typnamespace = own.id
        GROUP BY typname
        UNION ALL
        SELECT concat_ws(' ', format('%s: (%s)', proname, pg_get_function_arguments(p.oid)),
            coalesce('returns ' || pg_get_function_result(p.oid), 'procedure'),
            CASE provolatile WHEN 'i' THEN 'immutable' WHEN 's' THEN 'stable' END,
            CASE WHEN proisstrict THEN 'strict' END, CASE WHEN prosecdef THEN 'definer' END,
            proconfig, md5(replace(prosrc, current_schema(), '')))
        FROM own, pg_proc p WHERE pronamespace = own.id) described
      ORDER BY 1""";

  @ParameterizedTest
  @EnumSource
  void theMigratedSchemaIsTheRecordedOne(Storage storage) throws Exception {
    Path file = Recorded.file("schema-" + storage + ".txt");
    List<String> lines = describe(storage);
    List<String> found =
        storage == Storage.LOGGED ? lines : differences(describe(Storage.LOGGED), lines);
    Recorded.renew(file, () -> found);

    assertThat(differences(Recorded.read(file), found))
        .as("The schema differs from %s. %s", file, Recorded.ADVICE)
        .isEmpty();
  }

  private static List<String> describe(Storage storage) throws Exception {
    try (TestDatabase db = new TestDatabase().withStorage(storage)) {
      db.catbird();
      return db.query(String.class, DESCRIBE);
    }
  }

  private static List<String> differences(List<String> before, List<String> after) {
    return Stream.concat(only("- ", before, after), only("+ ", after, before)).toList();
  }

  private static Stream<String> only(String sign, List<String> lines, List<String> others) {
    Set<String> known = Set.copyOf(others);
    return lines.stream().filter(line -> !known.contains(line)).map(line -> sign + line);
  }
}
