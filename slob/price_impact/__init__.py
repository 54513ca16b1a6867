"""What an order does to the price of a book model.

The work passes through the modules in this order:

1. `request` checks the orders that the user asks about. `schedule` gives each bar its volume.
2. `study` chooses the draws of the model's values, and how long to watch the price.
   `limits` refuses an order that is too fast for the lattice.
3. `task` answers the draws. For each, `simulator` runs the order on one lattice, `averaging` takes
   the mean over the noise, and `refinement` takes the limit of ever finer lattices.
4. `outcome` turns the answers into the `records` that a result stores, and `log_prices`
   converts them if the model moves the log price. `limits` refuses an impossible outcome.

`laws` has the known formulas, and `statistics` summarises a stored result. `linear_book` solves
the book of those formulas under any schedule, for `slob.cost`.
"""
