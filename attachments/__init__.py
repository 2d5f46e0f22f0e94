"""The store of attachments: pictures and other files that lie beside the documents."""
