// The triangles that a capsule at rest overlaps.

#include "pack/collision/contacts.h"

#include "core/sorting.h"
#include "core/try.h"
#include "pack/collision/depenetration.h"
#include "pack/query/query_runner.h"

namespace trilace::lace {
namespace {

class ContactSearch final : public CapsuleSearch {
 public:
  ContactSearch(const Lace& lace, const Capsule& searched, double allowed_error, Exit exit)
      : CapsuleSearch(lace, searched, allowed_error), exit_(exit) {}

  std::vector<Contact> contacts;

 private:
  bool test(const TrianglePositions& corners) override {
    const Vector normal = area_normal(corners[0], corners[1], corners[2]);
    const Interval axis = Interval::from_zero_to(dot(difference(capsule.b, capsule.a), normal));
    const double gap = axis.gap_to(Interval::along(normal, relative_to(capsule.a, corners)));
    if (gap > 0 && gap * gap > radius * radius * dot(normal, normal)) return true;

    const Separation separation = find_separation(capsule, in_canonical_order(corners), tolerance);
    if (separation.clearance > capsule.radius + tolerance) return true;
    if (const auto contact = contact_with(corners, separation, exit_)) contacts.push_back(*contact);
    return true;
  }

  Exit exit_;
};

}  // namespace

std::optional<Contact> CapsuleSearch::contact_with(const TrianglePositions& corners,
                                                   const Separation& separation, Exit exit) {
  FoundTriangle found;
  if (!accepts(found)) return std::nullopt;
  Contact contact{separation, found.id(), found.in_unpacked_order(corners)};
  if (contact.clearance <= least_clearance * tolerance)
    find_exit(capsule, contact.corners, tolerance, exit, contact);
  // Adding zero turns -0 into 0.
  contact.direction = sum(contact.direction, {});
  return contact;
}

Result<std::vector<Contact>> find_contacts(const Lace& lace, const Capsule& capsule,
                                           double tolerance, Exit exit) {
  ContactSearch search(lace, capsule, tolerance, exit);
  TRILACE_CHECK(search.run());
  std::vector<Contact>& contacts = search.contacts;
  sort_items(contacts, comes_before, &Contact::id);
  contacts.erase(std::ranges::unique(contacts, {}, &Contact::id).begin(), contacts.end());
  return std::move(contacts);
}

}  // namespace trilace::lace

namespace trilace {

Result<std::vector<Penetration>> Lace::contacts(const Capsule& capsule) const {
  TRILACE_CHECK(lace::check_capsule(capsule));
  const double tolerance = lace::tolerance_of(capsule, bounds());
  TRILACE_TRY(const std::vector<lace::Contact> touched,
              lace::find_contacts(*this, capsule, tolerance, lace::Exit::shortest));
  std::vector<Penetration> overlapped;
  for (const lace::Contact& contact : touched) {
    const double depth = capsule.radius - contact.clearance;
    if (depth > tolerance)
      overlapped.push_back({contact.id, contact.point, contact.direction, depth});
  }
  return overlapped;
}

Result<std::optional<Penetration>> Lace::penetration(const Capsule& capsule) const {
  return lace::depenetrate<Penetration>(capsule,
                                        [this](const Capsule& moved) { return contacts(moved); });
}

Result<void> Lace::contacts(std::span<const Capsule> capsules,
                            std::span<std::vector<Penetration>> found, const Context& context,
                            std::size_t most_found) const {
  return lace::QueryRunner<Capsule, std::vector<Penetration>>{*world_, capsules, found}.run_lists(
      context, most_found, [this](const Capsule& capsule) { return contacts(capsule); });
}

Result<void> Lace::penetration(std::span<const Capsule> capsules,
                               std::span<std::optional<Penetration>> found,
                               const Context& context) const {
  return lace::QueryRunner<Capsule, std::optional<Penetration>>{*world_, capsules, found}.run(
      context, [this](const Capsule& capsule) { return penetration(capsule); });
}

}  // namespace trilace
