package dev.catbird;

/**
 * One version of Catbird's schema as plain SQL, for those who migrate with their own tool. Run each
 * script in one transaction.
 *
 * @param version the version that {@code up} leads to, from 1
 * @param description a few words on it, fit for a file name
 * @param up leads from the version before to this one
 * @param down leads back, and drops whatever only this version can hold
 */
public record Migration(int version, String description, String up, String down) {}
