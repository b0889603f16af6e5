CREATE TABLE book (title varchar(255) PRIMARY KEY, catalogued boolean NOT NULL);
