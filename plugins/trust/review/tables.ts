import type { Store } from '../../store/api.ts'

/** One of trust's migrations. */
export const REVIEW_TABLES = `
  CREATE TABLE review_files (file TEXT PRIMARY KEY, hash TEXT NOT NULL) STRICT, WITHOUT ROWID;
  CREATE TABLE review_texts (hash TEXT PRIMARY KEY, bytes BLOB NOT NULL) STRICT;
  CREATE TABLE review_accepted (
    repository TEXT NOT NULL, path TEXT NOT NULL, hash TEXT NOT NULL, file TEXT NOT NULL,
    PRIMARY KEY (hash, repository, path)
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE review_unreviewed (
    repository TEXT NOT NULL, path TEXT NOT NULL, hash TEXT NOT NULL, file TEXT NOT NULL,
    accepted TEXT NOT NULL, is_new INTEGER NOT NULL, is_kept INTEGER NOT NULL,
    PRIMARY KEY (hash, repository, path)
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE review_exposures (
    host_id TEXT NOT NULL, root TEXT NOT NULL, details TEXT NOT NULL, PRIMARY KEY (host_id, root)
  ) STRICT, WITHOUT ROWID`

/** Usually there is none, and then no start need load the rest of review. */
export function hasReviewWork(store: Store): boolean {
  const query = 'SELECT EXISTS (SELECT 1 FROM review_unreviewed) OR EXISTS (SELECT 1 FROM review_exposures)'
  return store.sql<number>(query).pluck().get() === 1
}
