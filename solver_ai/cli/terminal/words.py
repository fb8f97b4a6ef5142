"""What the terminal game says, in English and in Brazilian Portuguese."""

from ...support.messages import Lang

QUIT = {"quit", "exit", "sair"}
HELP = {"?", "help", "ajuda"}
DRAW = {"d", "draw", "c", "comprar", "compro"}
SWAP = {"s", "swap", "t", "trocar", "troco"}
PASS = {"pass", "passar", "passo"}
YES, NO = {"", "y", "yes", "s", "sim"}, {"n", "no", "nao"}

_PHRASES = {
    "casual": ("casual", "casual"),
    "competitive": ("competitive", "competitivo"),
    "cooperative": ("cooperative", "cooperativo"),
    "solo": ("solo", "solo"),
    "welcome": (
        "Find the secret rule that lets a card extend the main trail. Type ? for help, quit to leave.",
        "Descubra a regra secreta da Trilha Principal. Digite ? para ter ajuda, ou sair para encerrar.",
    ),
    "welcome_master": (
        "You are the Master. Type ? for help, quit to leave.",
        "Você é o Mestre. Digite ? para ter ajuda, ou sair para encerrar.",
    ),
    "round": ("Round {}, {}", "Rodada {}, modo {}"),
    "you": ("You", "Você"),
    "seat": ("Seat {} ({})", "Lugar {} ({})"),
    "main": ("Main trail", "Trilha Principal"),
    "errors": ("Errors", "Erros"),
    "hand": ("Your hand", "Sua mão"),
    "cards": ("Cards: {}", "Cartas: {}"),
    "cards_of": ("Cards: {} of {}", "Cartas: {} de {}"),
    "lives": ("Lives: {}", "Vidas: {}"),
    "hands": ("Hands: {}", "Mãos: {}"),
    "opening": ("The Master turned ", "O Mestre virou "),
    "played": ("{} played ", "{} jogou "),
    "accepted": ("accepted", "aceita"),
    "rejected": ("rejected", "recusada"),
    "swapped": ("{} swapped the whole hand.", "{} trocou a mão inteira."),
    "guessed": ("{} guessed ", "{} palpitou "),
    "guessed_privately": ("{} guessed in private.", "{} palpitou em segredo."),
    "passed": ("{} passed.", "{} passou."),
    "out": ("{} ran out of cards.", "{} ficou sem cartas."),
    "nothing": ("nothing right", "nada certo"),
    "one": ("one element right", "um elemento certo"),
    "two_or_more": ("two or more elements right", "dois ou mais elementos certos"),
    "correct": ("correct!", "correto!"),
    "wrong": ("wrong", "errado"),
    "ask_card": ("Play a card (its letter or name)", "Jogue uma carta (letra ou nome)"),
    "ask_action": ("Type a rule to guess it, or Enter to draw", "Digite um palpite, ou Enter para comprar"),
    "or_swap": (", or swap", ", ou trocar"),
    "ask_final": ("Final guess: type a rule, or pass", "Palpite final: digite uma regra, ou passar"),
    "ask_secret": ("Your secret rule", "Sua regra secreta"),
    "ask_again": ("Another round? [Y/n]", "Outra rodada? [S/n]"),
    "last_card": (
        "Your hand is empty: unless you draw or guess right, you are out.",
        "Sua mão está vazia: se não comprar nem acertar, você sai da rodada.",
    ),
    "not_held": ("{} is not in your hand.", "{} não está na sua mão."),
    "not_a_card": (
        "{} is not one card. Type the letter under a card, or a name like {}.",
        "Não reconheci {} como uma carta. Digite a letra sob a carta, ou um nome como {}.",
    ),
    "ambiguous": (
        "{} could be two cards. Type the letter under a card, or a name like {}.",
        "{} pode ser duas cartas, em português e em inglês. Digite a letra sob a carta, ou um nome como {}.",
    ),
    "no_swap": ("You can't swap now.", "Você não pode trocar agora."),
    "not_a_rule": ("That is not a rule", "Não entendi a regra"),
    "column": ("at column {}", "na coluna {}"),
    "near": ("did you mean {}?", "você quis dizer {}?"),
    "free": ("It cost you nothing; try again.", "Isso não custou nada; tente de novo."),
    "warning": ("Warning: {}", "Aviso: {}"),
    "help": (
        "On your turn, play a card. If it follows the rule it joins the main trail; if not, it goes below.\n"
        "Then draw, swap your hand (once, and not in solo), or guess by typing a rule.\n"
        "A rule speaks of card, of prev (the last on the main trail) and of position, with == != < > in,\n"
        "and, or, not, if … then … else. The attributes of this deck:",
        "Na sua vez, jogue uma carta. Se seguir a regra, entra na Trilha Principal; se não, fica abaixo.\n"
        "Depois compre, troque a mão (uma vez, e não no solo) ou dê um palpite digitando uma regra.\n"
        "Uma regra fala de carta, de anterior (a última aceita) e de posição, com == != < > em,\n"
        "e, ou, não, se … então … senão. Os atributos deste baralho:",
    ),
    "flag": ("true or false", "verdadeiro ou falso"),
    "examples": ("Examples:", "Exemplos:"),
    "solved": ("{} solved it, with {} cards on the table.", "{} acertou a regra, com {} cartas na mesa."),
    "card_limit": (
        "Nobody solved it: the cards reached their limit.",
        "Ninguém acertou: acabaram as jogadas.",
    ),
    "all_out": ("Nobody solved it: everyone was out.", "Ninguém acertou: todos ficaram sem cartas."),
    "no_lives": ("Nobody solved it: no lives were left.", "Ninguém acertou: acabaram as vidas."),
    "secret": ("The secret rule: {}", "A regra secreta: {}"),
    "score": ("Score: {}.", "Pontuação: {}."),
    "points": (
        "Points: {} to the solver, {} to the Master.",
        "Pontos: {} para quem acertou, {} para o Mestre.",
    ),
    "master_points": ("Points: {} to the Master.", "Pontos: {} para o Mestre."),
    "deducible": (" The table found the rule deducible.", " A mesa julgou a regra dedutível."),
    "impossible": (" The table found the rule impossible.", " A mesa julgou a regra impossível."),
    "known": (
        "It could have been known at card {}, at better than even odds. It was the best guess from card {}.",
        "Dava para saber na carta {}, com mais de 50% de chance. Era o melhor palpite desde a carta {}.",
    ),
    "leading": (
        "It couldn't yet have been known: it was the best guess from card {}, but only {:.0%} likely.",
        "Ainda não dava para saber: era o melhor palpite desde a carta {}, mas com só {:.0%} de chance.",
    ),
    "unknown": (
        "It couldn't yet have been known: on this table our search still preferred {}",
        "A mesa ainda não permitia saber: nossa busca preferia {}",
    ),
    "beyond": (
        "We can't say when it could have been known: our search found no rule that fits this table.",
        "Não sabemos quando dava para saber: nossa busca não achou regra que explique esta mesa.",
    ),
    "thinking": (
        "Thinking; the first time takes a minute or so",
        "Pensando; na primeira vez, leva cerca de um minuto",
    ),
    "stored": ("Finished rounds: {}, stored in {}", "Rodadas terminadas: {}, guardadas em {}"),
    "bye": ("Goodbye.", "Até a próxima."),
}


def phrase(key: str, lang: Lang, *values: object) -> str:
    """A phrase with its blanks filled."""
    return _PHRASES[key][lang == "pt"].format(*values)
