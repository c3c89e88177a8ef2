/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * kt_translate() gives the physical address behind any kernel address, or one of the current
 * program. It touches nothing there, and fails if the page is not present. It works in any
 * context, but interrupts must be off, which keeps page tables from being freed.
 */
#ifndef KT_ARCH_TRANSLATE_H
#define KT_ARCH_TRANSLATE_H

#include <linux/mm.h>
#include <linux/pgtable.h>
#include <linux/sched.h>

#ifdef CONFIG_X86_64

static inline bool kt_translate(unsigned long address, phys_addr_t *phys)
{
	pgd_t *top = __va(read_cr3_pa()), *pgd = pgd_offset_pgd(top, address);
	p4d_t p4d;
	pud_t pud;
	pmd_t pmd;
	pte_t pte;

	if (!__is_canonical_address(address, __VIRTUAL_MASK_SHIFT + 1) || !pgd_present(*pgd))
		return false;
	/* A kernel thread borrows an address space, and a task switch changes it early. */
	if ((long)address >= 0 && (!current->mm || current->mm->pgd != top))
		return false;
	p4d = READ_ONCE(*p4d_offset(pgd, address));
	if (!p4d_present(p4d))
		return false;
	pud = READ_ONCE(*pud_offset(&p4d, address));
	if (!(pud_flags(pud) & _PAGE_PRESENT))
		return false;
	if (pud_leaf(pud)) {
		*phys = PFN_PHYS(pud_pfn(pud)) + (address & ~PUD_MASK);
		return true;
	}
	pmd = READ_ONCE(*pmd_offset(&pud, address));
	if (!(pmd_flags(pmd) & _PAGE_PRESENT))
		return false;
	if (pmd_leaf(pmd)) {
		*phys = PFN_PHYS(pmd_pfn(pmd)) + (address & ~PMD_MASK);
		return true;
	}
	pte = READ_ONCE(*pte_offset_kernel(&pmd, address));
	*phys = PFN_PHYS(pte_pfn(pte)) + offset_in_page(address);
	return pte_flags(pte) & _PAGE_PRESENT;
}

#else

static inline bool kt_translate(unsigned long address, phys_addr_t *phys)
{
	const u64 table_bits = GENMASK(47, 6);
	u64 saved, par;

	/* A kernel thread borrows an address space, and a task switch changes it early. */
	if (!(address & BIT(55)) &&
	    (!current->mm || (read_sysreg(ttbr0_el1) ^ __pa_nodebug(current->mm->pgd)) & table_bits))
		return false;
	/* The result's register may be in use by a guest, or by the code that we interrupted. */
	saved = read_sysreg_par();
	asm volatile("at s1e1r, %0" : : "r" (address));
	isb();
	par = read_sysreg_par();
	write_sysreg(saved, par_el1);
	*phys = (par & GENMASK(51, 12)) | (address & GENMASK(11, 0));
	return !(par & SYS_PAR_EL1_F);
}

#endif
#endif
