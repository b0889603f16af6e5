import pg from "pg";

/** A pool with all its connections open. */
export async function openFullPool({ host, port, database, user, password, sslMode }, size) {
  const url = new URL(`postgres://${host}:${port}/${encodeURIComponent(database)}`);
  url.search = new URLSearchParams({ user, password, sslmode: sslMode, uselibpqcompat: true });
  const pool = new pg.Pool({ connectionString: url.href, max: size, idleTimeoutMillis: 0 });
  pool.on("error", console.error);
  pool.on("connect", (client) => client.on("error", console.error));
  const clients = await Promise.all(Array.from({ length: size }, () => pool.connect()));
  clients.forEach((client) => client.release());
  return pool;
}
