package dev.catbird.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.error.CatbirdException;
import dev.catbird.error.internal.Require;
import dev.catbird.internal.store.Session;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A table in a known schema. Both parts are as the catalogue has them, without quotes. */
record TableName(String schema, String table) {
  private static final String PART = "([\\p{L}_][\\p{L}\\d_]*|\"[\\p{L}\\d_ -]+\")";
  private static final Pattern WRITTEN = Pattern.compile("(?:" + PART + "\\.)?" + PART);

  /** Leaves room, within PostgreSQL's 63 bytes, for the names that are made from it. */
  private static final int LONGEST = 50;

  // An unqualified name is the table that the search path finds, or else the one it would create:
  // but not in Catbird's schema because that happens to have the user's name, as other users
  // would not find it there.
  private static final String RESOLVE =
      """
      SELECT coalesce(
               CASE WHEN cardinality(parts) = 2 THEN parts[1] END,
               (SELECT n.nspname::text FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                WHERE c.oid = to_regclass(written)),
               CASE WHEN current_schema() = current_user AND current_schema() = ?
                    THEN (current_schemas(false))[2] END,
               current_schema()),
             parts[cardinality(parts)]
      FROM (SELECT ?::text AS written) w, parse_ident(written) AS parts""";

  /** Checks a name as it would be written in SQL. */
  static String checked(String what, String written) {
    Matcher name = WRITTEN.matcher(Require.name(what, written));
    if (!name.matches()
        || name.group(2).getBytes(UTF_8).length > LONGEST
        || Pattern.compile("(?i)\\bcb_").matcher(written).find()) {
      throw new IllegalArgumentException(
          "%s \"%s\" must be a name or schema.name as SQL writes it, of up to %d bytes and not starting with cb_."
              .formatted(what, written, LONGEST));
    }
    return written;
  }

  static TableName resolve(Session session, String written) {
    return session.one(
        RESOLVE,
        row -> {
          String schema = row.getString(1);
          if (schema == null) {
            throw new CatbirdException(
                "No schema of the search path exists. Name the one for \"%s\": schema.%<s."
                    .formatted(written));
          }
          return new TableName(schema, row.getString(2));
        },
        session.schema().name(),
        written);
  }

  /** Something that belongs to this table, in the same schema. */
  TableName sibling(String suffix) {
    return new TableName(schema, table + "_" + suffix);
  }

  String sql() {
    return quote(schema) + "." + quote(table);
  }

  static String quote(String identifier) {
    return '"' + identifier.replace("\"", "\"\"") + '"';
  }

  @Override
  public String toString() {
    return schema + "." + table;
  }
}
