CREATE TABLE IF NOT EXISTS orders (id bigserial PRIMARY KEY, cents int NOT NULL);
CREATE TABLE IF NOT EXISTS invoices (order_id bigint PRIMARY KEY REFERENCES orders, cents int NOT NULL);
CREATE TABLE IF NOT EXISTS revenue (day date PRIMARY KEY, cents bigint NOT NULL);
