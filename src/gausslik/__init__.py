"""The numerics behind *Why Least Squares?*"""
