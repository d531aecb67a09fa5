"""Running code on a workspace. Only a run that sends code imports the Databricks SDK."""
