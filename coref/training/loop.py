"""The training loop.

All randomness is seeded from the run's seed and a document's place in the run. So a resumed
run repeats an unbroken one exactly, and several processes take the steps that one would.
"""

import random
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path

import torch
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from coref.document import Document
from coref.errors import InputError
from coref.io.tensors import write_tensors
from coref.linking.windows import windows
from coref.model.encoder.encoder import Encode
from coref.model.encoder.states import FeatureCache
from coref.model.inputs.segments import Pieces
from coref.model.network import Network
from coref.settings.config import Config
from coref.settings.model_folder import WEIGHTS_FILE, ModelSettings
from coref.training import batches, starting
from coref.training.adapted_layers import AdaptedLayers
from coref.training.calibration import calibrated
from coref.training.corpus import content_hash
from coref.training.objective import Objective
from coref.training.optim import Optimisers
from coref.training.processes import Processes
from coref.training.run_folder import Progress, RunFolder
from coref.training.validation import validate

SAMPLE_DOCUMENTS = 32
# float16's loss scale is halved at each overflow, and after this many it is far below 1.
MOST_OVERFLOWS = 24


def train(
    settings: ModelSettings,
    train_documents: Sequence[Document],
    dev_documents: Sequence[Document],
    out: Path,
    processes: Processes,
    *,
    resume: bool = False,
    start_from: Path | None = None,
    score_start: bool = True,
) -> Progress:
    """Train on parsed documents, leaving the model that is best on dev in ``out``.

    ``start_from`` is a model folder whose weights are the first ones. With ``score_start``,
    they are scored too, and kept if training does not better them.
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
        # Stopped before it saved anything, it may now start from an upgraded model.
        anew = start_from is not None and not run.has_weights()
        if not anew:
            run.check_same_run(trainer.config.flat(), data)
        trainer.build(start_from)
        if stored := run.load():
            trainer.progress = stored[0]
            trainer.optimisers.restore(stored[1])
        del stored
        processes.wait()
        if processes.leads:
            if anew:
                run.forget()
            run.start(trainer.config, data, str(processes.device), processes.count)
            purge = trainer.progress.step + 1 if trainer.progress.step else 0
            trainer.curves = stack.enter_context(
                SummaryWriter(out / "tensorboard", purge_step=purge)
            )
        trainer.cache_features()
        if start_from and score_start and not trainer.progress.scores:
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
        self._epoch_steps = batches.epoch_steps(self._train, options)
        self._steps = options.max_steps or options.num_epochs * self._epoch_steps
        self._shows_bars = processes.leads and sys.stderr.isatty()
        self.progress = Progress()
        self.curves: SummaryWriter | None = None

    def build(self, start_from: Path | None) -> None:
        torch.manual_seed(self.config.train.seed)
        self.network = Network(self.config.model).to(self._processes.device)
        self._weights = self.network.trained_weights()
        if start_from:
            starting.start_from(start_from, self._weights, self.config.model)
        encoder = self.network.encoder
        self._encode: Encode = encoder
        self._cache: FeatureCache | None = None
        learning = self._weights
        if encoder.frozen or not self.config.train.bert_learning_rate:
            encoder.fix(self.config.predict.precision)
            self._encode = self._cache = FeatureCache(encoder)
            learning = {k: w for k, w in learning.items() if not k.startswith("encoder.")}
        elif self.config.train.cache_lower_layers or self.config.train.packed_layers:
            self._encode = adapted = AdaptedLayers(encoder, self.config)
            self._cache = adapted.cache
        elif self.config.train.gradient_checkpointing:
            encoder.transformer.gradient_checkpointing_enable({"use_reentrant": False})
        if not start_from:
            self._fit_standardiser()
        self.optimisers = Optimisers(learning, self.config.train, self._steps)
        self._objective = Objective(self.network, self._encode, self.config.train)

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
            self._cache.fill(self._passages(), quiet=not self._shows_bars)
            self._processes.wait()

    def fit(self, run: RunFolder) -> None:
        options, progress = self.config.train, self.progress
        quiet = not self._processes.leads
        hidden = not self._shows_bars
        with tqdm(total=self._steps, initial=progress.step, desc="training", disable=hidden) as bar:
            for batch in islice(batches.steps(self._train, options), progress.step, self._steps):
                bar.set_postfix(loss=f"{self._step(batch):.1f}", refresh=False)
                bar.update()
                every = options.eval_frequency or self._epoch_steps
                due = progress.step % every == 0 or progress.step == self._steps
                if due:
                    self.evaluate(run)
                if due or progress.step % options.checkpoint_frequency == 0:
                    peaks = self._processes.gather([self._peak_memory_gb()])
                    progress.peak_memory_gb = max(progress.peak_memory_gb, *peaks)
                    if quiet:
                        continue
                    if self.curves:
                        self.curves.flush()
                    run.save(progress, self.optimisers.state())
        if not quiet:
            run.note(progress)

    def evaluate(self, run: RunFolder) -> None:
        """Score on dev, and save the model if it is the best so far."""
        progress = self.progress
        with self.optimisers.averaged():
            result = validate(self.network, self._dev, self.config, self._encode, self._processes)
            progress.scores.append({"step": progress.step, **result.scores()})
            if not self._processes.leads:
                return
            if progress.best is progress.scores[-1]:
                write_tensors(run.path / WEIGHTS_FILE, self._weights)
                calibrated(self._settings, result.resolved, quiet=True).write(run.path)
        self._plot({f"dev/{name}": value for name, value in result.scores().items()})
        measures = ", ".join(f"{name} {value:.2f}" for name, value in result.measures.items())
        tqdm.write(
            f"step {progress.step}: dev {measures}, "
            f"mention recall after pruning {result.pruning_recall:.1f}",
            file=sys.stderr,
        )

    def _step(self, batch: batches.Step) -> float:
        began, step, scaler = time.perf_counter(), self.progress.step, self.optimisers.scaler
        self.network.train()
        total = torch.zeros((), device=self._processes.device)
        scaler.scale(total)  # readies the scaler, even with no document to read
        for pack in batch.dealt(self._processes.count)[self._processes.rank]:
            if (loss := self._objective(pack)) is not None:
                scaler.scale(loss / batch.divisor).backward()
                total += loss.detach() / batch.divisor
        gradients = [weight.grad for weight in self._weights.values() if weight.grad is not None]
        self._processes.add_up([total, *gradients])
        if not total.isfinite() and not scaler.is_enabled():
            raise InputError(f"the loss overflowed at step {step + 1}; lower the learning rates")
        self.optimisers.step(step)
        if (overflows := self.optimisers.overflows) >= min(MOST_OVERFLOWS, self._steps):
            raise InputError(
                f"float16 has overflowed in each of the last {overflows} steps; use "
                "mixed_precision=bfloat16 or off, or lower the learning rates"
            )

        self.progress.step += 1
        self.progress.seconds += time.perf_counter() - began
        rates = {f"train/{name}_rate": rate for name, rate in self.optimisers.rates(step).items()}
        self._plot({"train/loss": total.item(), **rates})
        return total.item()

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
            return torch.cuda.max_memory_allocated(self._processes.device) / 1e9
        if sys.platform == "win32":
            return 0.0
        import resource

        unit = 1 if sys.platform == "darwin" else 1024
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9
