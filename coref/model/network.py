"""The stages, wired together. Training, prediction and GAP all run this one network."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from coref.document import Document
from coref.model.antecedents import AntecedentScorer, AntecedentScores
from coref.model.encoder.encoder import Encoder
from coref.model.inputs.builder import InputBuilder, Inputs
from coref.model.products import Products
from coref.model.spans import Mentions, SpanScorer
from coref.model.tokens import TokenEmbedder
from coref.settings.config import ModelConfig

INITIAL_DEVIATION = 0.02


class Network(nn.Module):
    """Encoder, RGAT, span scorer and antecedent scorer.

    The encoder is called apart from the rest, as ``network.encoder(inputs.passages)``, so that
    its states can be batched across documents or read from a cache.
    """

    def __init__(self, config: ModelConfig, encoder: Encoder | None = None) -> None:
        """``encoder`` is one that is already fixed, with its trained weights in it."""
        super().__init__()
        self.config = config
        self.encoder = encoder or Encoder(config)
        self.tokens = TokenEmbedder(len(self.encoder.layers), self.encoder.width, config)
        self.spans = SpanScorer(self.tokens.width, config)
        self.antecedents = AntecedentScorer(self.spans.width, config)
        for stage in (self.tokens, self.spans, self.antecedents):
            stage.apply(self._initialise)
        # These start with no effect, so that every scheme trains one ranker, and so that a
        # trained model can take on the others.
        pairs = self.antecedents.pairs
        for addition in (self.tokens.scheme, self.spans.link, pairs and pairs.project):
            if isinstance(addition, nn.Linear | nn.Embedding):
                nn.init.zeros_(addition.weight)
        # Noted now, because fixing the encoder for prediction clears requires_grad.
        self.trained_names = [name for name, p in self.named_parameters() if p.requires_grad]

    def round_ranker(self) -> None:
        """Compute the stages above the encoder in int8, for good."""
        for module in self.modules():
            if isinstance(module, Products):
                module.int8 = True

    @property
    def joins_texts(self) -> bool:
        """Whether texts that are ranked as one document each get what they would get alone."""
        config = self.config
        plain = (config.segmentation, config.span_unit, config.coref_depth)
        return self.tokens.products.int8 and plain == ("independent", "word", 1)

    def input_builder(self, document: Document, text_starts: Sequence[int] = (0,)) -> InputBuilder:
        return InputBuilder(document, self.config, self.encoder.device, text_starts)

    def mentions(
        self, inputs: Inputs, states: Sequence[Tensor], required: Tensor | None = None
    ) -> tuple[Mentions, Tensor]:
        """The kept spans, and every candidate's mention score, [spans]."""
        return self.spans(self.embed(inputs, states), inputs, required)

    def embed(self, inputs: Inputs, states: Sequence[Tensor]) -> Tensor:
        """The vectors that spans are built from, [tokens, width]."""
        tokens: Tensor = self.tokens([state.to(self.encoder.device) for state in states], inputs)
        return tokens

    def word_vectors(self, tokens: Tensor, inputs: Inputs) -> Tensor:
        """Each word's first token, alike under every scheme: [words, width], on the CPU.

        They are bytes, since a result keeps them, and so only their directions mean anything.
        """
        vectors = tokens.index_select(0, inputs.word_tokens[:, 0])
        if self.tokens.scheme is not None:
            vectors = vectors - self.tokens.scheme.weight[inputs.scheme]
        scale = 127 / vectors.abs().amax(dim=1, keepdim=True).clamp(min=1e-6)
        return (vectors * scale).round().to("cpu", torch.int8)

    def forward(
        self, inputs: Inputs, states: Sequence[Tensor], required: Tensor | None = None
    ) -> tuple[AntecedentScores, Tensor]:
        """The kept spans' antecedent scores, and every candidate's mention score, [spans]."""
        mentions, candidate_scores = self.mentions(inputs, states, required)
        return self.antecedents(mentions, inputs.genre, inputs.given), candidate_scores

    def trained_weights(self) -> dict[str, Tensor]:
        parameters = dict(self.named_parameters())
        return {name: parameters[name] for name in self.trained_names}

    def _initialise(self, module: nn.Module) -> None:
        if isinstance(module, nn.Linear | nn.Embedding):
            linear = isinstance(module, nn.Linear)
            deviation = INITIAL_DEVIATION if linear else self.config.feature_deviation
            nn.init.trunc_normal_(module.weight, std=deviation, a=-2 * deviation, b=2 * deviation)
        if isinstance(module, nn.Linear) and module.bias is not None:
            nn.init.zeros_(module.bias)
