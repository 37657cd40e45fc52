/* Passes that bring numbers nearer to their simplest value. */
#include "shrink/shrinker.h"

enum {
  NEAR_ENOUGH = 8, /* numbers this close may have to stay so */
  MOST_TOGETHER = 64,
  NEARBY_NUMBERS = 4,
  SHORTEST_RUN = 16,
  SMALL_NUMBERS = 10,
  LARGEST_DIVISOR = 65536,
  MOST_DIVISORS = 24
};

/* Numbers that move by the same amount. The first leads. */
typedef struct team {
  size_t count;
  size_t at[MOST_TOGETHER];
} team;

static bool is_plain_number(const fk_draw_shrinker *s, size_t at) {
  return at < s->best.count && fk_draw_is_number(&s->best.draws[at]) &&
         s->best.draws[at].kind != FK_DRAW_MORE;
}

static uint64_t gap(uint64_t a, uint64_t b) {
  return a > b ? a - b : b - a;
}

static uint64_t distance_of(const fk_draw *draw) {
  return gap(draw->value, fk_draw_simplest(draw));
}

static bool try_value(fk_draw_shrinker *s, size_t at, uint64_t value) {
  if (!is_plain_number(s, at) || !fk_draw_allows(&s->best.draws[at], value)) {
    return false;
  }
  fk_edit_start(s)[at].value = value;
  return fk_edit_try(s);
}

/* Moves the team so that its leader is `distance` from its simplest value. */
static bool try_distance(fk_draw_shrinker *s, const team *members, uint64_t distance) {
  if (!is_plain_number(s, members->at[0])) {
    return false;
  }
  fk_draw *draws = fk_edit_start(s);
  const fk_draw *leader = &draws[members->at[0]];
  uint64_t simplest = fk_draw_simplest(leader);
  uint64_t step =
      (leader->value < simplest ? simplest - distance : simplest + distance) - leader->value;
  for (size_t i = 0; i < members->count; i++) {
    size_t at = members->at[i];
    if (!is_plain_number(s, at) || !fk_draw_allows(&draws[at], draws[at].value + step)) {
      return false;
    }
    draws[at].value += step;
  }
  return fk_edit_try(s);
}

/* Most numbers end small or stay where they are, so both are tried before bisecting. */
static void lower_team(fk_draw_shrinker *s, const team *members) {
  uint64_t high = distance_of(&s->best.draws[members->at[0]]);
  if (high == 0 || try_distance(s, members, 0) || high == 1 || try_distance(s, members, 1) ||
      high == 2 || try_distance(s, members, 2) || high == 3) {
    return;
  }
  uint64_t low = 2;
  if (try_distance(s, members, high - 1)) {
    high--;
  } else if (try_distance(s, members, high - 2)) {
    high -= 2;
  } else if (try_distance(s, members, high / 2)) {
    high /= 2;
  } else {
    return;
  }
  while (low + 1 < high && !s->stopped) {
    bool squares = low <= UINT32_MAX && low * low < high / 2;
    uint64_t next = squares ? low * low : low + (high - low) / 2;
    if (!squares && high / 4 > low) {
      next = low;
      for (uint64_t rest = high / 4; rest > next; rest /= 2) {
        next *= 2;
      }
    }
    *(try_distance(s, members, next) ? &high : &low) = next;
  }
}

void fk_lower_number(fk_draw_shrinker *s, size_t at) {
  team alone = {1, {at}};
  if (!is_plain_number(s, at) || s->best.draws[at].kind == FK_DRAW_DOUBLE) {
    return;
  }
  lower_team(s, &alone);
  if (is_plain_number(s, at) && s->best.draws[at].kind == FK_DRAW_INT) {
    /* The order is 0, 1, -1, 2, -2, so the next simpler number has the other sign. */
    uint64_t value = s->best.draws[at].value;
    try_value(s, at, value > FK_SIGNED_ZERO ? 1 - value : 0 - value);
  }
}

static fk_draw *edit_with_zeros(fk_draw_shrinker *s, size_t at) {
  fk_draw *draws = fk_edit_start(s);
  for (size_t i = at; i < draws[at].end; i++) {
    if (fk_draw_is_integer(&draws[i]) || draws[i].kind == FK_DRAW_DOUBLE) {
      draws[i].value = fk_draw_simplest(&draws[i]);
    }
  }
  return draws;
}

/* Sets every number in a list or a group to its simplest at once. */
void fk_zero_numbers(fk_draw_shrinker *s, size_t at) {
  if (s->best.draws[at].kind == FK_DRAW_LIST || s->best.draws[at].kind == FK_DRAW_GROUP) {
    edit_with_zeros(s, at);
    fk_edit_try(s);
  }
}

/* For a long loop of the property's own: sets many numbers in a row to their simplest at once. */
void fk_zero_run(fk_draw_shrinker *s, size_t at) {
  if (!is_plain_number(s, at) || distance_of(&s->best.draws[at]) == 0) {
    return;
  }
  size_t count = 1;
  while (is_plain_number(s, at + count)) {
    count++;
  }
  for (; count >= SHORTEST_RUN; count /= 2) {
    fk_draw *draws = fk_edit_start(s);
    for (size_t i = at; i < at + count; i++) {
      draws[i].value = fk_draw_simplest(&draws[i]);
    }
    if (fk_edit_try(s)) {
      return;
    }
  }
}

/* The numbers that suited one alternative seldom suit an earlier one. */
void fk_choose_earlier(fk_draw_shrinker *s, size_t at) {
  for (uint64_t choice = 0;
       fk_draw_opens(&s->best.draws[at]) && is_plain_number(s, at + 1) &&
       s->best.draws[at + 1].kind == FK_DRAW_CHOICE && choice < s->best.draws[at + 1].value;
       choice++) {
    edit_with_zeros(s, at)[at + 1].value = choice;
    if (fk_edit_try(s)) {
      return;
    }
  }
}

void fk_lower_together(fk_draw_shrinker *s, size_t at) {
  const fk_draw *draws = s->best.draws;
  team members = {1, {at}};
  if (draws[at].kind > FK_DRAW_DOUBLE || distance_of(&draws[at]) == 0) {
    return;
  }
  uint64_t reach = distance_of(&draws[at]) > NEAR_ENOUGH ? NEAR_ENOUGH : 0;
  for (size_t i = 0; i < s->best.count && members.count < MOST_TOGETHER; i++) {
    uint64_t aligned = draws[i].value - fk_draw_zero(&draws[i]) + fk_draw_zero(&draws[at]);
    if (i != at && draws[i].kind <= FK_DRAW_DOUBLE && gap(aligned, draws[at].value) <= reach) {
      if (i < at) {
        return;
      }
      members.at[members.count++] = i;
    }
  }
  if (members.count > 1) {
    lower_team(s, &members);
  }
}

static bool try_double(fk_draw_shrinker *s, size_t at, double value) {
  return try_value(s, at, fk_double_ordinal(value));
}

/* Whole numbers are the simplest doubles. Among the others, few digits read best. */
void fk_lower_double(fk_draw_shrinker *s, size_t at) {
  const double whole_limit = 9007199254740991.0;
  const fk_draw *draw = &s->best.draws[at];
  if (draw->kind != FK_DRAW_DOUBLE || try_value(s, at, fk_draw_simplest(draw))) {
    return;
  }
  uint64_t ordinal = draw->value;
  bool negative = ordinal < FK_SIGNED_ZERO && !try_value(s, at, ~ordinal);
  double sign = negative ? -1 : 1;
  double size = fk_ordinal_double(FK_MAX(ordinal, ~ordinal));
  uint64_t high = (uint64_t)(size < whole_limit ? size : whole_limit);
  bool whole = fk_double_ordinal((double)high) == fk_double_ordinal(size);
  if (whole || try_double(s, at, sign * (double)high) || try_double(s, at, sign * (double)++high)) {
    for (uint64_t low = 0; low + 1 < high && !s->stopped;) {
      uint64_t next = FK_MIN(low * 2 + 1, low + (high - low) / 2);
      *(try_double(s, at, sign * (double)next) ? &high : &low) = next;
    }
    return;
  }
  for (unsigned bits = 62; bits > 0 && is_plain_number(s, at); bits--) {
    uint64_t rounded = FK_MAX(ordinal, ~ordinal) >> bits << bits;
    if (try_value(s, at, negative ? ~rounded : rounded)) {
      return;
    }
  }
}

/* Keeps the sum of two numbers while the first moves towards its simplest value. */
static bool try_moving(fk_draw_shrinker *s, size_t from, size_t to, uint64_t amount) {
  fk_draw *draws = fk_edit_start(s);
  bool rises = draws[from].value > fk_draw_simplest(&draws[from]);
  uint64_t span = draws[to].max - draws[to].min + 1;
  uint64_t offset = draws[to].value - draws[to].min + (rises ? amount : 0 - amount);
  draws[from].value -= rises ? amount : 0 - amount;
  /* Where the range is that of an integer type, this wraps as the type's own sum does. */
  draws[to].value = draws[to].min + (span != 0 ? offset % span : offset);
  return fk_edit_try(s);
}

void fk_move_amount(fk_draw_shrinker *s, size_t at) {
  size_t tried = 0;
  for (size_t to = at + 1; to < s->best.count && tried < NEARBY_NUMBERS; to++) {
    const fk_draw *from = &s->best.draws[at];
    const fk_draw *other = &s->best.draws[to];
    if (!fk_draw_is_integer(from) || distance_of(from) == 0) {
      return;
    }
    if (fk_draw_is_integer(other)) {
      uint64_t all = distance_of(from);
      uint64_t room =
          gap(other->value, from->value > fk_draw_simplest(from) ? other->max : other->min);
      tried++;
      if (!try_moving(s, at, to, all) && !try_moving(s, at, to, FK_MIN(all, room))) {
        try_moving(s, at, to, all - 1);
      }
    }
  }
}

/* For failures that are no threshold: a remainder, a divisor, a bit. */
void fk_jump_number(fk_draw_shrinker *s, size_t at) {
  team alone = {1, {at}};
  if (!is_plain_number(s, at) || s->best.draws[at].kind == FK_DRAW_DOUBLE) {
    return;
  }
  const fk_draw *draw = &s->best.draws[at];
  uint64_t distance = distance_of(draw);
  uint64_t base = gap(fk_draw_simplest(draw), fk_draw_zero(draw));
  uint64_t size = base + distance;
  bool moved = false;
  for (uint64_t small = 3; !moved && small <= SMALL_NUMBERS && small < distance; small++) {
    moved = try_distance(s, &alone, small);
  }
  size_t divisors = 0;
  for (uint64_t d = 2;
       !moved && d < FK_MIN(size, (uint64_t)LARGEST_DIVISOR) && divisors < MOST_DIVISORS; d++) {
    if (size % d == 0 && d >= base) {
      divisors++;
      moved = try_distance(s, &alone, d - base) ||
              (size / d >= base && try_distance(s, &alone, size / d - base));
    }
  }
  for (uint64_t power = 10; !moved && power < size && power < UINT64_MAX / 10; power *= 10) {
    moved = size % power >= base && try_distance(s, &alone, size % power - base);
  }
  for (uint64_t bit = FK_SIGNED_ZERO; !moved && bit != 0; bit >>= 1) {
    moved = (size & bit) != 0 && bit <= distance && try_distance(s, &alone, distance - bit);
  }
}
