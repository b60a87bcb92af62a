export const secrets = `
CREATE TABLE sessions (
  token_hash TEXT PRIMARY KEY,
  user TEXT NOT NULL,
  expiry_time INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
`;
