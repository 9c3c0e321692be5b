"""A whole agent. It plays the first five cards of every hand, and buys nothing."""

from runner import GameClient

with GameClient(game="practice") as client:
    client.start_run(seed="BENCH01")
    while tools := client.get_valid_actions():
        tool = next(each for each in ("select_blind", "play_hand", "cash_out", "next_round") if each in tools)
        client.execute_action({"tool": tool, "args": {"cards": [0, 1, 2, 3, 4]} if tool == "play_hand" else {}})
    print(client.outcome, client.transcript().run_record.score, client.save("game.json"))
