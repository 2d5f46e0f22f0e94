"""The files of an import: on a disk, in an archive or in an upload. Nothing here imports Django."""
