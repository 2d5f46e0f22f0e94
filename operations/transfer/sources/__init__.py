"""Lists and reads the files of an import, on a disk, in an archive or in an upload, without Django."""
