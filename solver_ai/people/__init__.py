"""The model of people who look for a rule, after Rational Rules (Goodman et al., 2008).

Start with `person.py`, the investigator. `revision.py` is how a person revises the idea that they hold,
`ideas.py` how ideas are put together and priced, and `prices.py` the price of one condition. `profile.py`
names the parameters, and `likelihood.py` scores recorded moves under them.
"""
