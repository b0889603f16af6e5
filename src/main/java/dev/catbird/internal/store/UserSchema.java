package dev.catbird.internal.store;

import dev.catbird.error.SchemaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * PostgreSQL's default search path begins with the schema that has the user's name, as soon as
 * there is one. An application would then create its tables anew in ours, empty, and its migration
 * tool would look for its history there.
 */
final class UserSchema {
  private static final Logger LOG = LoggerFactory.getLogger(UserSchema.class);

  private static final String WOULD_COME_FIRST =
      """
      SELECT current_user::text = ?
        AND current_setting('search_path') ~ '^ *"[$]user"'
        AND NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = current_user)""";

  private static final String HAS_OWN_TABLES =
      """
      SELECT EXISTS (
        SELECT FROM pg_tables WHERE schemaname = current_schema() AND tableowner = current_user)""";

  private static final String CAPTURE =
      """
      Schema %1$s has the name of the database user, so PostgreSQL puts it first on that user's \
      search path, and the user's own new tables and migration history would land in it. Give \
      Catbird's schema another name, or run ALTER ROLE %1$s SET search_path = public and connect \
      again.""";

  private UserSchema() {}

  /** Call before creating the schema. A user with no tables may be Catbird's alone. */
  static void guard(Session session) {
    if (session.test(WOULD_COME_FIRST, session.schema().name())) {
      String capture = CAPTURE.formatted(session.schema().quoted());
      if (session.test(HAS_OWN_TABLES)) {
        throw new SchemaException(capture + " Nothing was created.");
      }
      LOG.warn("{} If only Catbird connects as this user, all is well.", capture);
    }
  }
}
