# Between them, these cases use a warehouse, serverless Python, a fixture table and a volume.
format_version: 1
test_cases:
  - id: create
    inputs:
      prompt: Create a table of shipments that is quick to filter by depot.
    outputs:
      response: |
        Cluster it by the column that you filter on. `PARTITION BY` is not for tables.

        ```sql
        CREATE TABLE shipments (id BIGINT, depot STRING) CLUSTER BY (depot)
        ```
    expectations:
      expected_patterns:
        - pattern: CLUSTER\s+BY\s*\(\s*depot
          description: clusters by the filter's column
    metadata:
      category: happy_path

  - id: upsert
    fixtures:
      tables:
        - name: shipments
          ddl: |
            CREATE TABLE shipments (id BIGINT, depot STRING);
            INSERT INTO shipments VALUES (1, 'north'), (2, 'south')
        - name: arrivals
          ddl: CREATE TABLE arrivals AS SELECT 2 AS id, 'east' AS depot
    inputs:
      prompt: Bring shipments up to date from arrivals. Both have an id and a depot.
    outputs:
      response: |
        ```sql
        MERGE INTO shipments AS s USING arrivals AS a ON s.id = a.id
        WHEN MATCHED THEN UPDATE SET depot = a.depot
        WHEN NOT MATCHED THEN INSERT (id, depot) VALUES (a.id, a.depot);

        SELECT count(*) FROM shipments
        ```
    expectations:
      expected_facts: [MERGE INTO, WHEN NOT MATCHED]
      guidelines:
        - Running the code a second time would change nothing.
    metadata:
      category: happy_path

  - id: load-csv
    fixtures:
      files:
        - local_path: data/shipments.csv
          volume_path: raw/shipments.csv
    inputs:
      prompt: In Python, load /Volumes/skill_test/test_schema/test_data/raw/shipments.csv into a new table.
    outputs:
      response: |
        ```python
        import csv

        with open("/Volumes/skill_test/test_schema/test_data/raw/shipments.csv") as file:
            rows = [(int(row["id"]), row["depot"]) for row in csv.DictReader(file)]
        spark.createDataFrame(rows, "id BIGINT, depot STRING").write.saveAsTable("shipments")
        assert spark.table("shipments").count() == len(rows)
        ```
    expectations:
      expected_facts: [saveAsTable]
    metadata:
      category: happy_path
      tags: [python]
