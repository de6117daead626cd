"""Learns the weights of `blend` by replaying recent shares."""
