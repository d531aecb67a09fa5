"""Finding skills in a tree of files, and the one model that every check reads."""
