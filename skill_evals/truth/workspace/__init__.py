"""The default executor, on the Databricks SDK. Only a run that sends code imports the SDK."""
