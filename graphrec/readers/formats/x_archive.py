def archive_parts(names): return []
def is_script(head): return False
