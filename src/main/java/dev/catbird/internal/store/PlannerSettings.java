package dev.catbird.internal.store;

import dev.catbird.internal.store.Session.Frame;

/**
 * The planner settings that our statements run under. Each has an index to use, but statistics
 * taken on an empty queue say otherwise, and a prepared statement keeps its plan. JIT would cost
 * more than it saves.
 */
final class PlannerSettings {
  /** Applies them until the transaction's end. */
  static final String APPLY =
      """
      set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
      set_config('jit', 'off', true), set_config('plan_cache_mode', 'force_generic_plan', true)""";

  private static final String SAVE =
      """
      SELECT set_config('catbird.saved', concat_ws(' ', current_setting('enable_seqscan'),
          current_setting('enable_bitmapscan'), current_setting('jit'),
          current_setting('plan_cache_mode')), true)""";

  private static final String RESTORE =
      """
      SELECT set_config('enable_seqscan', saved[1], true),
             set_config('enable_bitmapscan', saved[2], true), set_config('jit', saved[3], true),
             set_config('plan_cache_mode', saved[4], true)
      FROM string_to_array(current_setting('catbird.saved'), ' ') AS saved""";

  /** Applies them to one statement in a user's transaction, and puts the user's own back. */
  static final Frame BORROWED = new Frame(SAVE + ";\nSELECT " + APPLY + ";\n", 2, ";\n" + RESTORE);

  private PlannerSettings() {}
}
