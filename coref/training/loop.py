"""The training loop.

All randomness is seeded from the run's seed and a document's place in the run. So a resumed
run repeats an unbroken one exactly, and several processes take the steps that one would.
"""

import math
import random
import sys
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from coref.document import Document
from coref.errors import CorefWarning, InputError
from coref.io.tensors import read_tensors, write_tensors
from coref.linking.windows import windows
from coref.model.checkpoint import assign
from coref.model.encoder.encoder import Encode
from coref.model.encoder.states import FeatureCache
from coref.model.inputs.segments import Pieces
from coref.model.network import Network
from coref.settings.config import Config
from coref.settings.model_folder import WEIGHTS_FILE, ModelSettings
from coref.training.corpus import content_hash
from coref.training.loss import (
    ignore_negligible_gradients,
    marginal_loss,
    mention_loss,
    norm_penalty,
)
from coref.training.optim import Optimisers
from coref.training.processes import Processes
from coref.training.run_folder import Progress, RunFolder
from coref.training.top_layers import TopLayers
from coref.training.validation import validate

SAMPLE_DOCUMENTS = 32
ADAPTER_SHAPE = ("encoder_training", "lora_rank", "lora_top_layers")


def train(
    settings: ModelSettings,
    train_documents: Sequence[Document],
    dev_documents: Sequence[Document],
    out: Path,
    processes: Processes,
    *,
    resume: bool = False,
    start_from: Path | None = None,
) -> Progress:
    """Train on parsed documents, leaving the model that is best on dev in ``out``.

    ``start_from`` is a model folder whose weights are the first ones, and the first to be scored.
    """
    gpus = [processes.device] if processes.device.type == "cuda" else []
    with torch.random.fork_rng(devices=gpus), ExitStack() as stack:
        trainer = Trainer(settings, train_documents, dev_documents, processes)
        data = {
            name: {"documents": len(documents), "sha256": content_hash(documents)}
            for name, documents in (("train", train_documents), ("dev", dev_documents))
        }
        run = RunFolder(out)
        run.check_usable(resume)
        run.check_same_run(trainer.config, data)
        trainer.build(start_from)
        if stored := run.load():
            trainer.progress = stored[0]
            trainer.optimisers.restore(stored[1])
        del stored
        processes.wait()
        if processes.leads:
            run.start(trainer.config, data, str(processes.device), processes.count)
            purge = trainer.progress.step + 1 if trainer.progress.step else 0
            trainer.curves = stack.enter_context(
                SummaryWriter(out / "tensorboard", purge_step=purge)
            )
        trainer.cache_features()
        if start_from and not trainer.progress.scores:
            trainer.evaluate(run)
        trainer.fit(run)
        return trainer.progress


class Trainer:
    def __init__(
        self,
        settings: ModelSettings,
        train_documents: Sequence[Document],
        dev_documents: Sequence[Document],
        processes: Processes,
    ) -> None:
        options = settings.config.train
        options = replace(options, documents_per_step=options.documents_per_step or processes.count)
        self.config: Config = replace(settings.config, train=options)
        self._settings = replace(settings, config=self.config)
        self._train = [document for document in train_documents if document.words]
        if not any(document.clusters for document in self._train):
            raise InputError("the training documents have no clusters to learn from")
        self._dev, self._processes = dev_documents, processes
        self._epoch_steps = math.ceil(len(self._train) / options.documents_per_step)
        self._steps = options.max_steps or options.num_epochs * self._epoch_steps
        self.progress = Progress()
        self.curves: SummaryWriter | None = None

    def build(self, start_from: Path | None) -> None:
        torch.manual_seed(self.config.train.seed)
        self.network = Network(self.config.model).to(self._processes.device)
        self._weights = self.network.trained_weights()
        if start_from:
            self._start_from(start_from)
        encoder = self.network.encoder
        self._encode: Encode = encoder
        self._cache: FeatureCache | None = None
        learning = self._weights
        if encoder.frozen or not self.config.train.bert_learning_rate:
            encoder.fix(self.config.predict.precision)
            self._encode = self._cache = FeatureCache(encoder)
            learning = {k: w for k, w in learning.items() if not k.startswith("encoder.")}
        elif self.config.train.cache_lower_layers:
            self._encode = top = TopLayers(encoder, self.config)
            self._cache = top.cache
        elif self.config.train.gradient_checkpointing:
            encoder.transformer.gradient_checkpointing_enable({"use_reentrant": False})
        if not start_from:
            self._fit_standardiser()
        self.optimisers = Optimisers(learning, self.config.train, self._steps)

    def _start_from(self, folder: Path) -> None:
        stored = read_tensors(path := folder / WEIGHTS_FILE)[0]
        before, now = ModelSettings.read(folder).config.model, self.config.model
        changed = [key for key in ADAPTER_SHAPE if getattr(before, key) != getattr(now, key)]
        if before.encoder_training == "lora" and changed:
            loss = "so the starting model's adapters are dropped; leave it alone to keep them"
            warnings.warn(f"{changed[0]} has changed, {loss}", CorefWarning, stacklevel=2)
            stored = {name: w for name, w in stored.items() if not name.startswith("encoder.")}
        if not any(name.startswith("encoder.") for name in stored):  # the pretrained encoder
            stored |= {name: w for name, w in self._weights.items() if name.startswith("encoder.")}
        assign(self._weights, stored, path)

    @torch.no_grad()
    def _fit_standardiser(self) -> None:
        tokens, encoder = self.network.eval().tokens, self.network.encoder
        if tokens.standardiser is not None:
            count = min(SAMPLE_DOCUMENTS, len(self._train))
            sample = random.Random(0).sample(self._train, count)
            passages = [next(encoder.segmenter(document)).pieces for document in sample]
            states = torch.cat(self._encode(passages)).to(encoder.device)
            tokens.standardiser.fit(tokens.mix(states))

    def cache_features(self) -> None:
        if self._cache:
            self._cache.fill(self._passages(), quiet=not self._processes.leads)
            self._processes.wait()

    def fit(self, run: RunFolder) -> None:
        options, progress = self.config.train, self.progress
        quiet = not self._processes.leads
        with tqdm(total=self._steps, initial=progress.step, desc="training", disable=quiet) as bar:
            while progress.step < self._steps:
                bar.set_postfix(loss=f"{self._step():.1f}", refresh=False)
                bar.update()
                every = options.eval_frequency or self._epoch_steps
                due = progress.step % every == 0 or progress.step == self._steps
                if due:
                    self.evaluate(run)
                if not quiet and (due or progress.step % options.checkpoint_frequency == 0):
                    progress.peak_memory_gb = max(progress.peak_memory_gb, self._peak_memory_gb())
                    if self.curves:
                        self.curves.flush()
                    run.save(progress, self.optimisers.state())
        if not quiet:
            run.note(progress)

    def evaluate(self, run: RunFolder) -> None:
        """Score on dev, and save the model if it is the best so far."""
        progress = self.progress
        with self.optimisers.averaged():
            result = validate(
                self.network, self._dev, self.config.predict, self._encode, self._processes
            )
            progress.scores.append({"step": progress.step, **result.scores()})
            if not self._processes.leads:
                return
            if progress.best is progress.scores[-1]:
                write_tensors(run.path / WEIGHTS_FILE, self._weights)
                replace(self._settings, calibration=result.calibration).write(run.path)
        self._plot({f"dev/{name}": value for name, value in result.scores().items()})
        tqdm.write(
            f"step {progress.step}: dev CoNLL F1 {result.report.conll:.2f}, "
            f"mention recall after pruning {result.pruning_recall:.1f}",
            file=sys.stderr,
        )

    def _step(self) -> float:
        began, step, options = time.perf_counter(), self.progress.step, self.config.train
        epoch, turn = divmod(step, self._epoch_steps)
        order = list(range(len(self._train)))
        random.Random(f"{options.seed} {epoch}").shuffle(order)
        batch = order[turn * options.documents_per_step :][: options.documents_per_step]

        self.network.train()
        total = torch.zeros((), device=self._processes.device)
        self.optimisers.scaler.scale(total)  # readies the scaler, even with no document to read
        for index in self._processes.share(batch):
            loss = self._loss(self._train[index], random.Random(f"{options.seed} {epoch} {index}"))
            if loss is not None:
                self.optimisers.scaler.scale(loss / len(batch)).backward()
                total += loss.detach() / len(batch)
        gradients = [weight.grad for weight in self._weights.values() if weight.grad is not None]
        self._processes.add_up([total, *gradients])
        if not total.isfinite() and not self.optimisers.scaler.is_enabled():
            raise InputError(f"the loss overflowed at step {step + 1}; lower the learning rates")
        self.optimisers.step(step)

        self.progress.step += 1
        self.progress.seconds += time.perf_counter() - began
        rates = {f"train/{name}_rate": rate for name, rate in self.optimisers.rates(step).items()}
        self._plot({"train/loss": total.item(), **rates})
        return total.item()

    def _loss(self, document: Document, chance: random.Random) -> Tensor | None:
        """The loss on a random run of the document's segments; None if it has no span."""
        options = self.config.train
        torch.manual_seed(chance.getrandbits(63))
        segments = list(self.network.encoder.segmenter(document))
        most = self.config.model.max_training_sentences
        first = chance.randint(0, max(0, len(segments) - most))
        inputs = self.network.input_builder(document)(segments[first : first + most])
        if not len(inputs.spans):
            return None
        mixed = options.mixed_precision != "off"
        kind = getattr(torch, options.mixed_precision) if mixed else None
        with torch.autocast(self._processes.device.type, kind, enabled=mixed):
            ranked, mention_scores = self.network(inputs, self._encode(inputs.passages))
        ignore_negligible_gradients(ranked.scores)
        ignore_negligible_gradients(mention_scores)
        clusters = document.clusters or ()
        loss = marginal_loss(ranked, clusters)
        if options.mention_loss_coef and not inputs.given:
            detection = mention_loss(mention_scores, inputs.document_spans, clusters)
            loss = loss + options.mention_loss_coef * detection
        if options.norm_penalty:
            loss = loss + options.norm_penalty * norm_penalty(self._weights.values())
        return loss

    def _passages(self) -> Iterator[Pieces]:
        """All that this process's share of the documents gives the encoder to read."""
        for document in self._processes.share([*self._train, *self._dev]):
            build = self.network.input_builder(document)
            segments = self.network.encoder.segmenter(document)
            for window in windows(segments, self.config.predict.window_words):
                yield from build(window).passages

    def _plot(self, values: dict[str, float]) -> None:
        for name, value in values.items() if self.curves else ():
            self.curves.add_scalar(name, value, self.progress.step)  # type: ignore[union-attr]

    def _peak_memory_gb(self) -> float:
        if self._processes.device.type == "cuda":
            return torch.cuda.max_memory_allocated() / 1e9
        if sys.platform == "win32":
            return 0.0
        import resource

        unit = 1 if sys.platform == "darwin" else 1024
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9
