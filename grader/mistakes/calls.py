"""The words for a call whose result is wrong, although all that it called was right."""

OF_A_CALL_AT_FAULT = {
    # In a search.
    "full_board": (
        "{when}, the board is full. That is one tour, so the result should be {due}, but line "
        "{line} gave {got}."
    ),
    "closed_board": (
        "{when}, the board is full, and the newest square, {knight}, is a knight's move from the "
        "start, {start}. That is a closed tour, which does not visit the start again. So the "
        "result should be the path itself, but line {line} gave {got}."
    ),
    "open_board": (
        "{when}, the board is full, but the newest square, {knight}, is not a knight's move from "
        "the start, {start}. So the result should be None, but line {line} gave {got}."
    ),
    "dead_end": (
        "{when}, the knight on {knight} has no legal move, with {left} still to visit. That is a "
        "dead end, so the result should be {due}, but line {line} gave {got}."
    ),
    "no_step": (
        "{when}, the knight on {knight} can move, with {left} still to visit. Yet line {line} gave "
        "{got}, and `{name}` never called itself to search on from a longer path."
    ),
    "move_not_searched": (
        "{when}, the knight on {knight} has {moves}, but the search went on only to {searched}. "
        "The move to {missed} leads to a tour, and was never searched."
    ),
    "results_misused": (
        "{when}, the searches one move on were right: {parts}. From those, line {line} made {got}."
    ),
    "a_square_too_many": (
        "Line {line} gave a path of {length} squares, and the board has {size}. A closed tour ends "
        "a knight's move from its start, path[-1], and does not visit that square again."
    ),
    "by_way_of_a_helper": (
        "That rests on your `{name}`, which was given this path and answered on line {line}."
    ),
    "ended_by_an_open_tour": (
        "{when}, your `{name}` stopped at a tour that is not closed, and then line {line} gave "
        "None. Yet another way leads to a closed tour. Test for closing inside the search, on each "
        "full board, so that an open tour gives None and the search goes on."
    ),
    "helper": "The fault is in `{name}`, when it is asked about {square}. {why}",
    # In a list of moves.
    "not_a_jump": (
        "Line {line} asked `is_legal` about {square}, which is {step} from `x`. That is not a "
        "knight's jump, so the square was worked out wrongly."
    ),
    "only_about_x": (
        "Line {line} asked `is_legal` only about `x` itself, {square}. It is each square that is "
        "jumped to that must be legal."
    ),
    "refused_but_kept": (
        "On line {line}, `is_legal` rightly refuses {square}, and yet it is in the result."
    ),
    "allowed_but_lost": (
        "On line {line}, `is_legal` rightly allows {square}, and yet it is not in the result."
    ),
    "never_asked": (
        "`is_legal` was asked about {squares}, but never about {square}, which is the jump {step}."
    ),
    "another_path": "Line {line} gave `{name}` a path that is not the one in this call.",
    "onward_from_x": (
        "Line {line} asked for the moves from `x`, {square}, every time. The onward moves of a "
        "move are those from that move's own square."
    ),
}
