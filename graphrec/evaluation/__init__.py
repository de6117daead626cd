"""Measures methods on a store's own history. Nothing here changes a store.

A protocol turns entries (a method with its options) into outcomes by user; `results` turns those into figures with
intervals. The work in between is functions of picklable partitions, so any executor can run it.
"""
