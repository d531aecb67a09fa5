# These cases test a workspace, not a skill: see the checklist in docs/databricks.md.
format_version: 1
test_cases:
  - id: displays
    metadata: {tags: [passes]}
    inputs: {prompt: Display a table.}
    outputs:
      response: |
        ```python
        %pip install six
        display(spark.sql("SELECT 1"))
        ```

  - id: session
    metadata: {tags: [passes]}
    inputs: {prompt: Read a temporary view.}
    outputs:
      response: |
        ```sql
        CREATE TEMPORARY VIEW one AS SELECT 1 AS n;
        SELECT n FROM one
        ```

  - id: missing-table
    metadata: {tags: [fails]}
    inputs: {prompt: Read a table that does not exist.}
    outputs:
      response: |
        ```sql
        SELECT * FROM absent
        ```

  - id: missing-package
    metadata: {tags: [fails]}
    inputs: {prompt: Install a version that does not exist.}
    outputs:
      response: |
        ```python
        %pip install six==0.0.0
        print("installed")
        ```

  - id: killed
    metadata: {tags: [fails]}
    inputs: {prompt: End the Python process.}
    outputs:
      response: |
        ```python
        import os
        os._exit(1)
        ```

  - id: endless
    metadata: {tags: [slow]}
    inputs: {prompt: Run until cancelled.}
    outputs:
      response: |
        ```sql
        SELECT 'endless', max(hash(id)) FROM range(1000000000000000)
        ```
