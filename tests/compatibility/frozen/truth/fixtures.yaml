catalog: books
schema: accounts
volume: inbox
files:
  - {local_path: data/rates.csv, volume_path: raw/rates.csv}
tables:
  - {name: ledger, ddl: CREATE TABLE ledger (due INT)}
cleanup_after: false
warehouse_id: w1
