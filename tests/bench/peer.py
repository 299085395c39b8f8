"""SAST's `fast` network in PyTorch, which `npm run bench` times beside ours. Nothing else needs this file.

It answers one JSON object a line: {"call": METHOD of Peer, ...arguments}. train/sast/model.ts names the dimensions.
"""

import json
import os
import resource
import sys
import time

import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

PAD, UNKNOWN, END = 0, 1, 2
NEVER = -1e4
NO = float("-inf")
LONGEST_INSERTION = 8
BEAM_MARGIN = 8
SYNTAX_WEIGHT = 0.2

now = time.process_time if os.environ.get("TST_BENCH_CLOCK") == "cpu" else time.perf_counter


def read_safetensors(path):
    with open(path, "rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        numbers = torch.frombuffer(bytearray(file.read()), dtype=torch.float32)
    del header["__metadata__"]
    return {
        name: numbers[it["data_offsets"][0] // 4 : it["data_offsets"][1] // 4].view(it["shape"]).clone()
        for name, it in header.items()
    }


def linear(kernel, bias=None):
    layer = nn.Linear(*kernel.shape, bias=bias is not None)
    layer.weight.data = kernel.T.contiguous()
    if bias is not None:
        layer.bias.data = bias
    return layer


def embedding(table):
    return nn.Embedding.from_pretrained(table, freeze=False)


def gru(w, *directions):
    def reordered(gates):
        z, r, n = gates.chunk(3, -1)
        return torch.cat([r, z, n], -1)

    sizes = [len(w[f"{directions[0]}.{part}"]) for part in ("kernel", "recurrent")]
    layer = nn.GRU(*sizes, batch_first=True, bidirectional=len(directions) > 1)
    for name, (input_weights, recurrent, bias, second_bias) in zip(directions, layer.all_weights):
        input_weights.data.copy_(reordered(w[f"{name}.kernel"]).T)
        recurrent.data.copy_(reordered(w[f"{name}.recurrent"]).T)
        bias.data.copy_(reordered(w[f"{name}.bias"]))
        second_bias.requires_grad_(False).zero_()
    return layer


def batch_of(sentences):
    rows = [torch.tensor(ids + [END]) for ids in sentences]
    return pad_sequence(rows, batch_first=True), torch.tensor([len(ids) + 1 for ids in sentences])


class Classifier(nn.Module):
    def __init__(self, w):
        super().__init__()
        table = w["classifier.embedding"]
        table[PAD] = 0
        self.embedding = embedding(table)
        self.filters = nn.ModuleList()
        while (name := f"classifier.filters{len(self.filters)}") + ".kernel" in w:
            kernel = w[f"{name}.kernel"]
            kernel = kernel.view(-1, table.shape[1], kernel.shape[1]).permute(2, 1, 0)
            conv = nn.Conv1d(kernel.shape[1], kernel.shape[0], kernel.shape[2])
            conv.weight.data, conv.bias.data = kernel.contiguous(), w[f"{name}.bias"]
            self.filters.append(conv)
        self.widest = max(conv.kernel_size[0] for conv in self.filters)
        self.output = linear(w["classifier.output.kernel"], w["classifier.output.bias"])

    def forward(self, tokens):
        x = self.embedding(F.pad(tokens, (0, self.widest - 1))).transpose(1, 2).contiguous()
        windows = torch.cat([conv(x)[:, :, : tokens.shape[1]] for conv in self.filters], 1)
        return self.output((windows * (tokens != PAD)[:, None]).amax(2).relu()).softmax(1)


class Rewriter(nn.Module):
    def __init__(self, w):
        super().__init__()
        self.embedding, self.start, self.encoder_style, self.decoder_style = (
            embedding(w[name]) for name in ("embedding", "start", "style.encoder", "style.decoder")
        )
        self.encoder, self.decoder = gru(w, "forward", "backward"), gru(w, "decoder")
        self.cell = nn.GRUCell(self.decoder.input_size, self.decoder.hidden_size)
        self.cell.weight_ih, self.cell.weight_hh, self.cell.bias_ih, self.cell.bias_hh = self.decoder.all_weights[0]
        self.attention, self.cursor = linear(w["attention"]), linear(w["cursor"])
        self.projection, self.jumps, self.gate, self.tags = (
            linear(w[f"{name}.kernel"], w[f"{name}.bias"]) if f"{name}.bias" in w else None
            for name in ("projection", "jumps", "gate", "tags")
        )
        self.word_bias = nn.Parameter(w["words.bias"])

    def encode(self, tokens, lengths, target, dropout=None):
        x = self.embedding(tokens)
        if dropout is not None:
            x = x * dropout
        x = x + self.encoder_style(target)[:, None]
        if lengths.min() == tokens.shape[1]:
            memory, last = self.encoder(x)
        else:
            packed, last = self.encoder(pack_padded_sequence(x, lengths, batch_first=True, enforce_sorted=False))
            memory, _ = pad_packed_sequence(packed, batch_first=True, total_length=tokens.shape[1])
        return memory, torch.cat([last[0], last[1]], 1)

    def word_before(self, previous):
        return self.embedding(previous.masked_fill(previous >= len(self.word_bias), UNKNOWN))

    def attend(self, states, memory, places, cursor):
        """states [B, T, H], places [B, 1, S] (-1 in the padding), cursor [B, T, 1] -> features, scores"""
        distance = places - cursor
        jumps = self.jumps(states).gather(2, distance.clamp(0, self.jumps.out_features - 1))
        scores = torch.baddbmm(jumps, self.attention(states), memory.transpose(1, 2)).masked_fill(distance < 0, NEVER)
        return torch.cat([states, torch.bmm(scores.softmax(2), memory)], 2), scores

    def word_logits(self, features):
        return F.linear(self.projection(features).tanh(), self.embedding.weight[: len(self.word_bias)], self.word_bias)

    def losses(self, b):
        target, weights, dropout = b["target"], b["weights"], b.get("dropout")
        memory, state = self.encode(b["tokens"], b["lengths"], target, dropout)
        x = self.word_before(b["previous"][:, 1:])
        x = torch.cat([self.start(target)[:, None], x if dropout is None else x * dropout], 1)
        cursor = b["cursor"][:, :, None]
        ahead = memory.gather(1, cursor.expand(-1, -1, memory.shape[2]))
        states, _ = self.decoder(x + self.cursor(ahead) + self.decoder_style(target)[:, None], state[None])
        features, scores = self.attend(states, memory, places_of(b["tokens"]), cursor)
        if dropout is not None:
            features = features * b["featureDropout"]

        def surprise(logits, classes):
            return F.cross_entropy(logits.flatten(0, -2), classes.flatten(), reduction="none").view_as(classes)

        gate = F.binary_cross_entropy_with_logits(self.gate(features).squeeze(2), b["writes"], reduction="none")
        moves = (surprise(scores, b["pointers"]) + gate) * weights
        written = surprise(self.word_logits(features[b["writtenRows"], b["writtenSteps"]]), b["writtenWords"])
        total = weights.sum().clamp(min=1)
        loss = (moves.sum() + (written * b["writtenWeights"]).sum()) / total
        if "tags" not in b:
            return loss
        return loss + SYNTAX_WEIGHT * (surprise(self.tags(features), b["tags"]) * weights).sum() / total

    def step(self, x, state, memory, places, cursor):
        state = self.cell(x, state)
        features, scores = self.attend(state[:, None], memory, places, cursor[:, None, None])
        return state, features[:, 0], scores[:, 0]

    def begin(self, tokens, lengths, target):
        """What every step reads. The cursor's part of the decoder's input is computed once for all positions."""
        memory, state = self.encode(tokens, lengths, target)
        ahead = self.cursor(memory) + self.decoder_style(target)[:, None]
        return memory, state, ahead, places_of(tokens), self.start(target)

    def greedy(self, tokens, lengths, target, banned):
        memory, state, ahead, places, word = self.begin(tokens, lengths, target)
        growth = 3 + (lengths - 1) // 4
        rows = torch.arange(len(tokens))
        cursor, inserted = torch.zeros_like(rows), torch.zeros_like(rows)
        output = torch.full((len(tokens), tokens.shape[1] + int(growth.max()) + 1), END)
        live = torch.ones(len(tokens), dtype=torch.bool)
        for at in range(output.shape[1]):
            state, features, scores = self.step(word + ahead[rows, cursor], state, memory, places, cursor)
            if at == 0:
                scores[rows, lengths - 1] = NO
            origin = scores.argmax(1)
            token = tokens[rows, origin]
            writes = self.gate(features)[:, 0] > 0
            if writes.any():
                writes &= live & (inserted < LONGEST_INSERTION) & (at - cursor < growth)
                token[writes] = (self.word_logits(features[writes]) + banned).argmax(1)
            output[rows, at] = token
            live &= token != END
            left = int(live.sum())
            if left == 0:
                break
            cursor = torch.where(writes | ~live, cursor, origin + 1)
            inserted = (inserted + 1) * writes
            if left <= 0.75 * len(rows):
                kept = live.nonzero()[:, 0]
                rows, cursor, inserted, growth, token, state, memory, places, live = (
                    it[kept] for it in (rows, cursor, inserted, growth, token, state, memory, places, live)
                )
            word = self.word_before(token)
        return [ids[: ids.index(END)] for ids in output.tolist()]

    def beam(self, tokens, lengths, target, banned, width):
        """Each sentence's rewrites, likeliest first. As in ours, only rows that are alive are computed."""
        memory, state, ahead, places, word = self.begin(tokens, lengths, target)
        count, growth = len(tokens), 3 + (lengths - 1) // 4
        owner = torch.arange(count)
        slot, cursor, score = torch.zeros_like(owner), torch.zeros_like(owner), torch.zeros(count)
        history = torch.zeros((count, 0), dtype=torch.long)
        found, best = [[] for _ in range(count)], torch.full((count,), NO)
        while len(owner) > 0:
            state, features, scores = self.step(word + ahead[owner, cursor], state, memory[owner], places[owner], cursor)
            gate = self.gate(features).masked_fill((history.shape[1] - cursor >= growth[owner])[:, None], NO)
            # For each sentence and row: its best copies, then its best words.
            totals = torch.full((count, width, 2, width), NO)
            moves = torch.zeros((count, width, 2, width), dtype=torch.long)
            copies = (score[:, None] + F.logsigmoid(-gate) + scores.log_softmax(1)).topk(width)
            totals[owner, slot, 0], moves[owner, slot, 0] = copies
            top = totals.flatten(1).topk(width).values
            writing = score + F.logsigmoid(gate[:, 0])
            writers = (writing > torch.maximum(top[:, -1], top[:, 0] - BEAM_MARGIN)[owner]).nonzero()[:, 0]
            words = (self.word_logits(features[writers]).log_softmax(1) + banned).topk(width)
            totals[owner[writers], slot[writers], 1] = writing[writers, None] + words.values
            moves[owner[writers], slot[writers], 1] = words.indices
            parents = torch.zeros((count, width), dtype=torch.long)
            parents[owner, slot] = torch.arange(len(owner))

            top, picks = totals.flatten(1).topk(width)
            owner, slot = ((top > NEVER) & (top >= top[:, :1] - BEAM_MARGIN)).nonzero(as_tuple=True)
            score, pick = top[owner, slot], picks[owner, slot]
            parent, writes = parents[owner, pick // (2 * width)], (pick // width) % 2 == 1
            move = moves.flatten(1)[owner, pick]
            token = torch.where(writes, move, tokens[owner, move * ~writes])
            done = token == END
            for one, total, ids in zip(owner[done].tolist(), score[done].tolist(), history[parent[done]].tolist()):
                found[one].append((total, ids))
            best.scatter_reduce_(0, owner[done], score[done], "amax")
            few = torch.tensor([len(it) < width for it in found])
            kept = (~done & (few[owner] | (score > best[owner]))).nonzero()[:, 0]
            cursor = torch.where(writes, cursor[parent], move + 1)[kept]
            owner, slot, score, parent, token = (it[kept] for it in (owner, slot, score, parent, token))
            state, word = state[parent], self.word_before(token)
            history = torch.cat([history[parent], token[:, None]], 1)
        return [[ids for _, ids in sorted(it, reverse=True)[: 2 * width]] for it in found]


def places_of(tokens):
    return torch.arange(tokens.shape[1]).masked_fill(tokens == PAD, -1)[:, None]


def training_batch(feeds):
    """Our engine pads to a few fixed shapes. PyTorch needs none of that, so it is cut off."""
    b = {
        name: torch.tensor(it["data"], dtype=torch.long if it["int"] else torch.float32).view(it["dims"])
        for name, it in feeds.items()
    }
    width, steps = b["weights"].shape[1], int((b["weights"] > 0).sum(1).max())
    b["tokens"] = b["tokens"][:, : b["lengths"].max()]
    b.update({name: b[name][:, :steps].contiguous() for name in ("previous", "cursor", "pointers", "writes", "weights")})
    if "tags" in b:
        b["tags"] = b["tags"][:, :steps].contiguous()
    if "dropout" in b:
        b["dropout"] = b["dropout"][:, None]
    real = b["writtenWeights"] > 0
    b.update({name: b[name][real] for name in ("writtenSteps", "writtenWords", "writtenWeights")})
    b["writtenRows"], b["writtenSteps"] = b["writtenSteps"] // width, b["writtenSteps"] % width
    return b


class Peer:
    def load(self, weights, words, banned, threads):
        torch.set_num_threads(threads)
        torch.set_flush_denormal(True)
        w = read_safetensors(weights)
        self.model, self.classifier = Rewriter(w), Classifier(w)
        self.words = ["", "<unk>", ""] + words
        self.ids = {word: at for at, word in enumerate(self.words)}
        self.banned = torch.zeros(len(w["words.bias"]))
        self.banned[[it for it in banned if it < len(self.banned)]] = NO
        return {"version": torch.__version__}

    @torch.inference_mode()
    def tokens(self, sentences, target):
        tokens, lengths = batch_of(sentences)
        rewrites = self.model.greedy(tokens, lengths, torch.full_like(lengths, target), self.banned)
        return {"rewrites": rewrites, "probabilities": self.classifier(tokens)[:, target].tolist()}

    def rewrite(self, texts, target, rows):
        """String to string, with the runtime's decisions: classify, rewrite what lacks the style, classify again."""
        sentences = [[self.ids.get(word, UNKNOWN) for word in text.lower().split()] for text in texts]
        order = sorted(range(len(texts)), key=lambda at: -len(sentences[at]))
        results = list(texts)
        for first in range(0, len(order), rows):
            places = order[first : first + rows]
            tokens, lengths = batch_of([sentences[at] for at in places])
            before = self.classifier(tokens)
            lacking = (before.argmax(1) != target).nonzero()[:, 0]
            if len(lacking) == 0:
                continue
            lengths = lengths[lacking]
            rewrites = self.model.greedy(tokens[lacking], lengths, torch.full_like(lengths, target), self.banned)
            nearer = self.classifier(batch_of(rewrites)[0])[:, target] > before[lacking, target]
            for row, ids, taken in zip(lacking.tolist(), rewrites, nearer.tolist()):
                if taken:
                    results[places[row]] = " ".join(self.words[it] for it in ids)
        return results

    @torch.inference_mode()
    def bulk(self, texts, target, rows):
        began = now()
        self.rewrite(texts, target, rows)
        return now() - began

    @torch.inference_mode()
    def singly(self, texts, target):
        return [self.bulk([text], target, 1) for text in texts]

    def prepare(self, steps, clip, beam):
        self.steps = {
            stage: [(training_batch(it["feeds"]), it.get("requests")) for it in recorded]
            for stage, recorded in steps.items()
        }
        self.weights = [it for it in self.model.parameters() if it.requires_grad]
        # As on our side the rate is 0, so that every round does the same work.
        self.optimiser = torch.optim.Adam(self.weights, lr=0, fused=True)
        self.clip, self.width = clip, beam

    def train(self, stage):
        losses, updating, began = [], 0, now()
        for batch, requests in self.steps[stage]:
            if requests:
                with torch.inference_mode():
                    tokens, lengths = batch_of(requests["sentences"])
                    found = self.model.beam(tokens, lengths, torch.tensor(requests["targets"]), self.banned, self.width)
                    self.classifier(batch_of([ids for rewrites in found for ids in rewrites])[0])
            before = now()
            self.optimiser.zero_grad()
            loss = self.model.losses(batch)
            loss.backward()
            nn.utils.clip_grad_norm_(self.weights, self.clip, foreach=True)
            self.optimiser.step()
            losses.append(loss.item())
            updating += now() - before
        return {"seconds": now() - began, "updating": updating, "losses": losses}

    def megabytes(self):
        if sys.platform == "linux":  # There, ru_maxrss starts from that of the parent process.
            with open("/proc/self/status") as status:
                return int(status.read().split("VmHWM:")[1].split()[0]) / 2**10
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


if __name__ == "__main__":
    peer = Peer()
    for line in sys.stdin:
        arguments = json.loads(line)
        print(json.dumps(getattr(peer, arguments.pop("call"))(**arguments)), flush=True)
