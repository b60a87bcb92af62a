export const secrets = `
CREATE TABLE sessions (
  token_hash TEXT PRIMARY KEY,
  user TEXT NOT NULL,
  expiry_time INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE invitations (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  secret_hash TEXT NOT NULL UNIQUE,
  template TEXT,
  uses_left INTEGER NOT NULL,
  creator TEXT NOT NULL,
  expiry_time INTEGER NOT NULL
) STRICT;

CREATE TABLE members (
  name_key TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  credential_hash TEXT NOT NULL UNIQUE,
  template TEXT,
  join_time INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
`;
