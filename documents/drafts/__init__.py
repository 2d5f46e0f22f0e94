"""Drafts: what a person has typed in the editor, and how it joins what others have saved meanwhile."""
