"""A deck's likeliest conditions under the grammar, ready to be judged by the thousand.

Start with `library.py`. A *literal* is a condition or its opposite, numbered so that these differ in the
last bit. `building.py` lists them, and `lowering.py` turns them into one `circuit`.
"""
